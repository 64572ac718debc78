#include "workload/layers/layer_list.hpp"

#include <set>

#include "support/error.hpp"
#include "workload/layers/list_interface.hpp"
#include "workload/layers/recurrent_layer.hpp"

namespace esesim {
namespace {

void add_fc_layer(Flow& flow, const Yaml& entry, const LayerWeights& weights) {
  entry.expect_keys({"type", "name", "inputs", "outputs", "activation", "bias", "bias_mean",
                     "density", "unevenness"});
  flow.builder.begin_layer({weights.name(), "fc"});
  const View input = flow.take(entry, weights, "weight");
  const std::size_t outputs = weights.size("outputs", "weight", 0);
  const Yaml* activation = entry.find("activation");
  const Function function =
      activation != nullptr ? read_function(*activation) : Function::identity();
  Matrix matrix = weights.matrices("weight", {weights.name()}, outputs, input.size)[0];
  std::vector<float> bias;
  if (weights.option("bias", "bias", true)) {
    bias = std::move(weights.vectors("bias", 1, outputs)[0]);
  } else if (const Yaml* mean = entry.find("bias_mean")) {
    mean->fail("bias_mean is given, but the layer has no bias");
  }
  flow.give(add_fully_connected(flow.builder, std::move(matrix), std::move(bias), function, input));
}

Array read_embedding(const Yaml& entry, const LayerWeights& weights) {
  entry.expect_keys({"type", "name"});
  if (!weights.trained()) {
    entry.fail("an embedding needs trained weights; it takes no cycles, so leave it out");
  }
  Array table = weights.read(
      "weight", {weights.size("tokens", "weight", 0), weights.size("outputs", "weight", 1)});
  if (table.shape[0] > most_matrix_side) {
    entry.fail(fmt::format("an embedding may have {} rows at most", most_matrix_side));
  }
  return table;
}

/// The first three are as in `Cell::Type`.
enum class ListedType : std::uint8_t { lstm, gru, rnn, fc, embedding, softmax, log_softmax };

class LayerListReader {
 public:
  LayerListReader(const Checkpoint* checkpoint, unsigned seed, Workload& workload)
      : checkpoint_(checkpoint), seed_(seed), workload_(workload) {}

  void add(const Yaml& entry, bool last) {
    static const std::vector<std::string> types = {"lstm",      "gru",     "rnn",        "fc",
                                                   "embedding", "softmax", "log_softmax"};
    const std::size_t index = entry.at("type").choice(types);
    const auto type = static_cast<ListedType>(index);
    if (type == ListedType::softmax || type == ListedType::log_softmax) {
      entry.expect_keys({"type", "name"});
      if (!last) {
        entry.fail(fmt::format("{} runs on the host, so it must be the last layer", types[index]));
      }
      interface_->ending = type == ListedType::softmax ? ListInterface::Ending::softmax
                                                       : ListInterface::Ending::log_softmax;
      workload_.host_notes.push_back(fmt::format("the final {}", types[index]));
      return;
    }
    const LayerWeights& weights =
        layers_.emplace_back(entry, unique_name(entry, types[index]), checkpoint_, seed_);
    if (type == ListedType::embedding) {
      if (layers_.size() > 1) {
        entry.fail("an embedding runs on the host, so it must be the first layer");
      }
      flow_.start(interface_->embedding.emplace(read_embedding(entry, weights)).shape[1]);
      workload_.host_notes.push_back(fmt::format("the embedding look-up {}", weights.name()));
    } else if (type == ListedType::fc) {
      add_fc_layer(flow_, entry, weights);
    } else {
      add_recurrent_layers(flow_, entry, weights, static_cast<Cell::Type>(type));
    }
  }

  void finish(const Yaml& file) {
    if (flow_.builder.network().layers.empty()) {
      file.at("layers").fail("there are no layers for the accelerator");
    }
    for (const LayerWeights& weights : layers_) {
      weights.refuse_unused();
    }
    if (const Yaml* density = file.find("activation_density")) {
      if (interface_->embedding) {
        density->fail("activation_density has no effect after an embedding");
      }
      interface_->density = density->real(0, 1);
    }
    interface_->states = flow_.states();
    workload_.interface = interface_;
    workload_.network = flow_.finish();
  }

 private:
  std::string unique_name(const Yaml& entry, const std::string& type) {
    const Yaml* given = entry.find("name");
    const bool named = given != nullptr && !given->text().empty();
    std::string name = named ? given->text() : fmt::format("{}{}", type, layers_.size() + 1);
    if (!names_.insert(name).second) {
      entry.fail(fmt::format("two layers are named '{}'", name));
    }
    if (!named && checkpoint_ != nullptr && !names_.insert("").second) {
      entry.fail("with a checkpoint, only one layer can do without a name");
    }
    return name;
  }

  const Checkpoint* checkpoint_;
  unsigned seed_;
  Workload& workload_;
  std::shared_ptr<ListInterface> interface_ = std::make_shared<ListInterface>();
  Flow flow_;
  std::vector<LayerWeights> layers_;
  std::set<std::string> names_;
};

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
  LayerListReader reader(checkpoint ? &*checkpoint : nullptr, seed, workload);
  const std::vector<Yaml>& entries = file.at("layers").list();
  for (const Yaml& entry : entries) {
    reader.add(entry, &entry == &entries.back());
  }
  reader.finish(file);
  return workload;
}

}  // namespace esesim
