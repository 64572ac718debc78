#include "workload/cnn/cnn_weights.hpp"

#include <cmath>

#include "support/error.hpp"

namespace esesim {

CnnWeights::CnnWeights(const Yaml& file, const Path& folder, unsigned seed) : seed_(seed) {
  if (const Yaml* weights = file.find("weights")) {
    at_place(weights->where, [&, path = folder / weights->text()] { checkpoint_.emplace(path); });
  }
}

Shape CnnWeights::filter_shape(const Yaml& entry, const std::string& name, std::size_t rank) const {
  if (!checkpoint_) {
    return {};
  }
  const std::string tensor = LayerWeights(entry, name, &*checkpoint_, seed_).full_name("weight");
  return at_place(entry.where, [&] {
    Shape shape = checkpoint_->shape(tensor);
    if (shape.size() != rank || element_count(shape) == 0) {
      refuse("{} has shape {}, but this layer's weights have {} axes", tensor, shape_text(shape),
             rank);
    }
    return shape;
  });
}

void CnnWeights::fill(const Yaml& entry, const Shape& shape, CnnLayer& layer) {
  const LayerWeights& weights =
      layers_.emplace_back(entry, layer.name, checkpoint_ ? &*checkpoint_ : nullptr, seed_);
  if (weights.trained()) {
    layer.weights = std::make_shared<std::vector<float>>(weights.read("weight", shape).values);
  }
  if (weights.option("bias", "bias", true)) {
    layer.bias = std::move(weights.vectors("bias", 1, shape[0])[0]);
  }
}

void CnnWeights::fold(const Yaml& entry, const std::string& module, std::size_t outputs,
                      CnnLayer& layer) const {
  const Yaml* given = entry.find("eps");
  const double epsilon = given != nullptr ? given->real(0, 1) : 1e-5;
  layer.bias.resize(outputs);
  if (!checkpoint_) {
    return;
  }
  const std::string prefix = module + ".";
  const auto read = [&](const std::string& tensor, std::optional<float> otherwise = {}) {
    if (otherwise && !checkpoint_->has(prefix + tensor)) {
      return std::vector(outputs, *otherwise);
    }
    Array array = at_place(entry.where, [&] { return checkpoint_->read(prefix + tensor); });
    if (array.shape != Shape{outputs}) {
      entry.fail(fmt::format("{}{} has shape {}, but {} has {} maps", prefix, tensor,
                             shape_text(array.shape), layer.name, outputs));
    }
    return std::move(array.values);
  };
  const std::vector<float> mean = read("running_mean");
  const std::vector<float> variance = read("running_var");
  const std::vector<float> gain = read("weight", 1);
  const std::vector<float> shift = read("bias", 0);
  if (const std::string counter = prefix + "num_batches_tracked"; checkpoint_->has(counter)) {
    std::ignore = checkpoint_->read(counter);  // so that it does not count as unused
  }

  Array weights{{layer.weights->size()}, *layer.weights};
  const std::size_t fan_in = weights.values.size() / outputs;
  for (std::size_t map = 0; map < outputs; ++map) {
    if (variance[map] + epsilon <= 0) {
      entry.fail(fmt::format("{}.running_var[{}] is {}", module, map, variance[map]));
    }
    const double scale = gain[map] / std::sqrt(variance[map] + epsilon);
    for (float& weight : std::span(weights.values).subspan(map * fan_in, fan_in)) {
      weight = static_cast<float>(weight * scale);
    }
    layer.bias[map] = static_cast<float>((layer.bias[map] - mean[map]) * scale + shift[map]);
  }
  at_place(fmt::format("{}: with {} folded in", entry.where, module), [&] {
    require_finite(weights);
    require_finite({{outputs}, layer.bias});
  });
  layer.weights = std::make_shared<std::vector<float>>(std::move(weights.values));
}

void CnnWeights::refuse_unused(const Yaml& file) const {
  if (!checkpoint_) {
    return;
  }
  for (const LayerWeights& weights : layers_) {
    weights.refuse_unused();
  }
  constexpr std::string_view mean = ".running_mean";
  std::string forgotten;
  for (const std::string& name : checkpoint_->names()) {
    if (checkpoint_->first_unread(name) != name) {
      continue;
    }
    if (checkpoint_->shape(name).size() > 1) {
      return;
    }
    if (forgotten.empty() && name.ends_with(mean)) {
      forgotten = name.substr(0, name.size() - mean.size());
    }
  }
  if (!forgotten.empty()) {
    file.at("weights").fail(fmt::format(
        "no layer applies the checkpoint's batch normalisation; add `batch_norm: {}` to the layer "
        "that it follows",
        forgotten));
  }
}

}  // namespace esesim
