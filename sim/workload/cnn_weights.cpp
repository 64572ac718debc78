#include "workload/cnn_weights.hpp"

#include <cmath>

#include "support/error.hpp"
#include "workload/random.hpp"

namespace esesim {
namespace {

/// A checkpoint of a bare module has no prefix; its entry has no name.
std::string tensor_of_entry(const Yaml& entry, const std::string& tensor) {
  const Yaml* name = entry.find("name");
  return name != nullptr && !name->text().empty() ? name->text() + "." + tensor : tensor;
}

}  // namespace

CnnWeights::CnnWeights(const Yaml& file, const Path& folder, unsigned seed) : seed_(seed) {
  if (const Yaml* weights = file.find("weights")) {
    at_place(weights->where, [&, path = folder / weights->text()] { checkpoint_.emplace(path); });
  }
}

bool CnnWeights::has(const std::string& tensor) const {
  return checkpoint_ && checkpoint_->has(tensor);
}

std::vector<float> CnnWeights::read(const Yaml& entry, const std::string& tensor,
                                    const Shape& shape) const {
  return at_place(entry.where, [&] {
    if (const Shape found = checkpoint_.value().shape(tensor); found != shape) {
      refuse("{} has shape {}, but this layer needs {}", tensor, shape_text(found),
             shape_text(shape));
    }
    return checkpoint_.value().read(tensor).values;
  });
}

Shape CnnWeights::filter_shape(const Yaml& entry, std::size_t rank) const {
  if (!checkpoint_) {
    return {};
  }
  const std::string tensor = tensor_of_entry(entry, "weight");
  return at_place(entry.where, [&] {
    Shape shape = checkpoint_->shape(tensor);
    if (shape.size() != rank || element_count(shape) == 0) {
      refuse("{} has shape {}, but this layer's weights have {} axes", tensor, shape_text(shape),
             rank);
    }
    return shape;
  });
}

void CnnWeights::fill(const Yaml& entry, const Shape& shape, CnnLayer& layer) const {
  const Yaml* wants_bias = entry.find("bias");
  if (!checkpoint_) {
    Random random(seed_, layer.name + ".bias");
    layer.bias.resize(wants_bias == nullptr || wants_bias->flag() ? shape[0] : 0);
    std::ranges::generate(layer.bias, [&] { return random.signed_unit() / 4; });
    return;
  }
  layer.weights =
      std::make_shared<std::vector<float>>(read(entry, tensor_of_entry(entry, "weight"), shape));
  const std::string bias = tensor_of_entry(entry, "bias");
  if (wants_bias != nullptr && wants_bias->flag() != has(bias)) {
    wants_bias->fail(fmt::format("bias is {}, but the checkpoint has {}{}", wants_bias->text(),
                                 has(bias) ? "" : "no ", bias));
  }
  if (has(bias)) {
    layer.bias = read(entry, bias, {shape[0]});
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
  const auto affine = [&](const std::string& tensor, float otherwise) {
    return has(tensor) ? read(entry, tensor, {outputs}) : std::vector(outputs, otherwise);
  };
  const std::vector<float> mean = read(entry, module + ".running_mean", {outputs});
  const std::vector<float> variance = read(entry, module + ".running_var", {outputs});
  const std::vector<float> gain = affine(module + ".weight", 1);
  const std::vector<float> shift = affine(module + ".bias", 0);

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

}  // namespace esesim
