#include "workload/workload_summary.hpp"

#include <cmath>

#include "support/json.hpp"

namespace esesim {
namespace {

struct WeightCounts {
  std::uint64_t weights = 0;
  std::uint64_t nonzeros = 0;
  std::uint64_t macs = 0;
  std::uint64_t nonzero_macs = 0;

  void add(const WeightCounts& other) {
    weights += other.weights;
    nonzeros += other.nonzeros;
    macs += other.macs;
    nonzero_macs += other.nonzero_macs;
  }

  [[nodiscard]] Json after(Json fields) const {
    fields["weights"] = weights;
    fields["nonzeros"] = nonzeros;
    fields["density"] =
        weights > 0 ? Json(static_cast<double>(nonzeros) / static_cast<double>(weights)) : Json();
    fields["macs"] = macs;
    fields["nonzero_macs"] = nonzero_macs;
    return fields;
  }
};

/// For weights that are each used `uses` times, and of which `held` are not zero before pruning.
WeightCounts count_weights(std::uint64_t weights, std::uint64_t held, std::optional<double> density,
                           std::uint64_t uses) {
  const auto kept =
      static_cast<std::uint64_t>(std::llround(density.value_or(1) * static_cast<double>(weights)));
  const std::uint64_t nonzeros = std::min(held, kept);
  return {weights, nonzeros, weights * uses, nonzeros * uses};
}

void summarise_network(const Network& network, Json& summary) {
  for (const Sequence& sequence : network.sequences) {
    if (sequence.role != Sequence::Role::internal) {
      summary[sequence.role == Sequence::Role::input ? "inputs" : "outputs"].push_back(
          {{"name", sequence.name},
           {"shape", sequence.steps ? Shape{*sequence.steps, sequence.features}
                                    : Shape{sequence.features}}});
    }
  }
  std::vector<WeightCounts> layer_counts(network.layers.size());
  std::vector<Json> matrices(network.layers.size(), Json::array());
  bool synthetic = false;
  for (const NodeLoop& loop : network.loops) {
    for (const Node& node : loop.nodes) {
      if (node.kind != Node::Kind::product) {
        continue;
      }
      const Matrix& matrix = network.matrices[node.matrix];
      const std::uint64_t weights = matrix.rows * matrix.columns;
      const WeightCounts counts =
          count_weights(weights, matrix.weights ? matrix.weights->nonzeros() : weights,
                        matrix.density, loop.steps.value_or(1));
      layer_counts[node.layer].add(counts);
      matrices[node.layer].push_back(counts.after(
          {{"name", matrix.name}, {"rows", matrix.rows}, {"columns", matrix.columns}}));
      synthetic |= matrix.synthetic();
    }
  }
  WeightCounts total;
  for (std::size_t index = 0; index < network.layers.size(); ++index) {
    const Layer& layer = network.layers[index];
    summary["layers"].push_back(
        layer_counts[index].after({{"name", layer.name}, {"type", layer.type}}));
    summary["layers"].back()["matrices"] = std::move(matrices[index]);
    total.add(layer_counts[index]);
  }
  summary["total"] = total.after({});
  summary["synthetic_weights"] = synthetic;
}

std::uint64_t nonzero_filter_weights(const Cnn& cnn, const CnnLayer& layer) {
  if (layer.weights) {
    return layer.weights->size() -
           static_cast<std::size_t>(std::ranges::count(*layer.weights, 0.0F));
  }
  const auto [n, m] = layer.n_of_m.value_or(std::pair(1, 1));
  const std::size_t fan_in = cnn.fan_in(layer);
  return cnn.maps[layer.output].channels * (fan_in / m * n + std::min(fan_in % m, n));
}

void summarise_cnn(const Cnn& cnn, Json& summary) {
  for (const auto& [key, ports] : {std::pair("inputs", &cnn.inputs), {"outputs", &cnn.outputs}}) {
    for (const CnnPort& port : *ports) {
      summary[key].push_back({{"name", port.name}, {"shape", port.shape}});
    }
  }
  const auto shape = [&](std::size_t map) {
    return Shape{cnn.maps[map].channels, cnn.maps[map].height, cnn.maps[map].width};
  };
  WeightCounts total;
  bool synthetic = false;
  for (const CnnLayer& layer : cnn.layers) {
    const MapShape& output = cnn.maps[layer.output];
    const WeightCounts counts =
        count_weights(cnn.weight_count(layer), nonzero_filter_weights(cnn, layer), layer.density,
                      output.height * output.width);
    const WindowAxis& rows = layer.rows;
    const WindowAxis& columns = layer.columns;
    summary["layers"].push_back(counts.after(
        {{"name", layer.name},
         {"type", cnn.type_name(layer)},
         {"input", shape(layer.inputs[0])},
         {"output", shape(layer.output)},
         {"kernel", Shape{rows.kernel, columns.kernel}},
         {"stride", Shape{rows.stride, columns.stride}},
         {"dilation", Shape{rows.dilation, columns.dilation}},
         {"padding", Shape{rows.pad_before, columns.pad_before, rows.pad_after, columns.pad_after}},
         {"groups", layer.groups}}));
    total.add(counts);
    synthetic |= counts.weights > 0 && !layer.weights;
  }
  summary["total"] = total.after({});
  summary["synthetic_weights"] = synthetic;
}

}  // namespace

Json summarise_workload(const Workload& workload) {
  const bool is_cnn = workload.cnn && workload.network.loops.empty();
  Json summary = {{"name", workload.name},
                  {"kind", is_cnn ? "cnn" : "network"},
                  {"inputs", Json::array()},
                  {"outputs", Json::array()},
                  {"layers", Json::array()}};
  if (is_cnn) {
    summarise_cnn(*workload.cnn, summary);
  } else {
    summarise_network(workload.network, summary);
  }
  summary["on_host"] = workload.host_notes;
  return summary;
}

}  // namespace esesim
