#include "support/error.hpp"
#include "support/text.hpp"
#include "workload/lowering/lowering.hpp"

namespace esesim {
namespace {

std::shared_ptr<const std::vector<float>> dense_filters(const Matrix& matrix) {
  if (!matrix.weights) {
    return nullptr;
  }
  if (matrix.rows * matrix.columns > most_nonzeros) {
    refuse("{} has {} weights with its zeros, past a dense engine's limit of {}", matrix.name,
           with_commas(matrix.rows * matrix.columns), with_commas(most_nonzeros));
  }
  auto filters = std::make_shared<std::vector<float>>(matrix.rows * matrix.columns);
  for (std::size_t row = 0; row < matrix.rows; ++row) {
    const float* value = matrix.weights->row_values(row).data();
    for (const std::uint32_t column : matrix.weights->row_columns(row)) {
      (*filters)[row * matrix.columns + column] = *value++;
    }
  }
  return filters;
}

/// Follows a chain of products, biases and activations from a load to a store.
class FcChainReader {
 public:
  explicit FcChainReader(const Network& network) : network_(network) {}

  Cnn read() {
    for (const NodeLoop& loop : network_.loops) {
      for (const Node& node : loop.nodes) {
        if (!follow(node)) {
          const Layer& layer = network_.layers[node.layer];
          refuse("a dense engine cannot run the {} layer {}: it runs CNNs and chains of FC layers",
                 layer.type, layer.name);
        }
        value_ = node.result;
      }
    }
    return std::move(cnn_);
  }

 private:
  bool follow(const Node& node) {
    if (network_.layers[node.layer].recurrent) {
      return false;
    }
    if (node.kind == Node::Kind::load) {
      return add_port(node, node.result.size, Sequence::Role::input, cnn_.inputs);
    }
    if (node.inputs[0] != value_) {
      return false;
    }
    if (node.kind == Node::Kind::product) {
      const Matrix& matrix = network_.matrices[node.matrix];
      cnn_.append_layer({.name = matrix.name,
                         .inputs = {cnn_.maps.size() - 1},
                         .weights = dense_filters(matrix),
                         .density = matrix.density},
                        {matrix.rows});
      return true;
    }
    if (cnn_.layers.empty()) {
      return false;
    }
    return node.kind == Node::Kind::store
               ? add_port(node, value_.size, Sequence::Role::output, cnn_.outputs)
               : extend(node, cnn_.layers.back());
  }

  bool add_port(const Node& node, std::size_t size, Sequence::Role role,
                std::vector<CnnPort>& ports) {
    const Sequence& sequence = network_.sequences[node.access.sequence];
    if (!ports.empty() || sequence.role != role || sequence.features != size ||
        node.access.reverse) {
      return false;
    }
    if (role == Sequence::Role::input) {
      cnn_.append_map({size});
    }
    ports.push_back({sequence.name, cnn_.maps.size() - 1, {size}});
    return true;
  }

  bool extend(const Node& node, CnnLayer& layer) const {
    if (layer.function != Function::identity()) {
      return false;
    }
    if (node.kind == Node::Kind::activate) {
      layer.function = node.function;
      return true;
    }
    if (node.kind != Node::Kind::sum || node.inputs.size() != 2 || !node.inputs[1].constant ||
        node.negated != 0 || !layer.bias.empty()) {
      return false;
    }
    const View& bias = node.inputs[1];
    const auto values =
        std::span(network_.constants[bias.id].values).subspan(bias.offset, bias.size);
    layer.bias.assign(values.begin(), values.end());
    return true;
  }

  const Network& network_;
  Cnn cnn_;
  View value_;  ///< the last node's result
};

}  // namespace

void lower_to_cnn(Workload& workload) {
  if (workload.cnn) {
    return;
  }
  Cnn cnn = FcChainReader(workload.network).read();
  if (!workload.host_notes.empty()) {
    refuse("a dense engine cannot run {}, which leaves work to the host: {}", workload.name,
           workload.host_notes[0]);
  }
  workload.cnn = std::move(cnn);
}

}  // namespace esesim
