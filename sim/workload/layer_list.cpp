#include "workload/layer_list.hpp"

#include <algorithm>
#include <set>

#include "support/error.hpp"
#include "workload/recurrent_layer.hpp"

namespace esesim {
namespace {

void add_fc_layer(Flow& flow, const Yaml& entry, const LayerWeights& weights) {
  entry.expect_keys(
      {"type", "name", "inputs", "outputs", "activation", "bias", "density", "unevenness"});
  flow.builder.begin_layer({weights.name(), "fc"});
  const View input = flow.take(entry, weights, "weight");
  const std::size_t outputs = weights.size("outputs", "weight", 0);
  const Yaml* activation = entry.find("activation");
  flow.give(add_fully_connected(
      flow.builder, weights.matrices("weight", {weights.name()}, outputs, input.size)[0],
      weights.option("bias", "bias", true) ? weights.vectors("bias", 1, outputs)[0]
                                           : std::vector<float>(),
      activation != nullptr ? read_function(*activation) : Function::identity(), input));
}

}  // namespace

Function read_function(const Yaml& name) {
  std::vector<std::string> names;
  for (const auto& named : named_functions()) {
    names.push_back(named.first);
  }
  return named_functions()[name.choice(names)].second;
}

Workload read_layer_list(const Yaml& file, const Path& folder, unsigned seed) {
  file.expect_keys({"name", "weights", "layers", "activation_density"});
  Workload workload;
  std::optional<Checkpoint> checkpoint;
  if (const Yaml* weights = file.find("weights")) {
    workload.files.push_back(folder / weights->text());
    at_place(weights->where, [&] { checkpoint.emplace(workload.files.back()); });
  }
  const Yaml* density = file.find("activation_density");
  workload.interface =
      std::make_shared<StreamInterface>(density != nullptr ? density->real(0, 1) : 1);

  const std::vector<Yaml>& entries = file.at("layers").list();
  if (entries.empty()) {
    file.at("layers").fail("there are no layers");
  }
  const std::vector<std::string> types = {"lstm", "gru", "rnn",
                                          "fc"};  // the first as in Cell::Type
  std::set<std::string> names;
  Flow flow;
  for (const Yaml& entry : entries) {
    const std::size_t type = entry.at("type").choice(types);
    const Yaml* given = entry.find("name");
    const std::string name = given != nullptr && !given->text().empty()
                                 ? given->text()
                                 : fmt::format("{}{}", types[type], names.size() + 1);
    if (!names.insert(name).second) {
      entry.fail(fmt::format("two layers are named '{}'", name));
    }
    const LayerWeights weights(entry, name, checkpoint ? &*checkpoint : nullptr, seed);
    if (types[type] == "fc") {
      add_fc_layer(flow, entry, weights);
    } else {
      add_recurrent_layers(flow, entry, weights, static_cast<Cell::Type>(type),
                           &entry == &entries.back());
    }
  }
  workload.network = flow.finish();
  return workload;
}

}  // namespace esesim
