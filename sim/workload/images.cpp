#include "workload/images.hpp"

#include <cmath>
#include <span>

#include "support/error.hpp"
#include "support/text.hpp"
#include "workload/random.hpp"
#include "workload/sparse_matrix.hpp"

namespace esesim {
namespace {

/// What precedes a port's shape in an array's. The port's own leading axes of 1 may be left out.
Shape image_axes(const Shape& given, const CnnPort& port) {
  for (std::span tail(port.shape);; tail = tail.subspan(1)) {
    if (given.size() >= tail.size() &&
        std::ranges::equal(tail, std::span(given).last(tail.size())) && element_count(given) > 0) {
      return {given.begin(), given.end() - std::ssize(tail)};
    }
    if (tail.size() < 2 || tail[0] != 1) {
      refuse("the shape is {}, but the workload takes {}{}, or several along axes before those",
             shape_text(given), shape_text(port.shape),
             port.shape.size() > 1 && port.order.empty() ? " (channels first)" : "");
    }
  }
}

enum class Towards : std::uint8_t { map, user };

std::vector<float> reordered_images(std::vector<float> values, const CnnPort& port, Towards side) {
  if (port.order.empty()) {
    return values;
  }
  std::vector<float> moved(values.size());
  for (std::size_t start = 0; start < values.size(); start += port.order.size()) {
    for (std::size_t element = 0; element < port.order.size(); ++element) {
      const std::size_t in_array = start + element;
      const std::size_t in_map = start + port.order[element];
      moved[side == Towards::map ? in_map : in_array] =
          values[side == Towards::map ? in_array : in_map];
    }
  }
  return moved;
}

}  // namespace

Images accept_images(const Cnn& cnn, Arrays arrays, std::optional<std::size_t> count) {
  Images images;
  for (const CnnPort& port : cnn.inputs) {
    const auto found =
        cnn.inputs.size() == 1 && arrays.size() == 1 ? arrays.begin() : arrays.find(port.name);
    if (found == arrays.end()) {
      refuse("there is no array named '{}'", port.name);
    }
    const Shape leading = image_axes(found->second.shape, port);
    if (images.maps.empty()) {
      images.leading = leading;
    } else if (element_count(leading) != images.count()) {
      refuse("'{}' differs from the other inputs in its number of images", port.name);
    }
    images.maps.push_back(reordered_images(std::move(found->second.values), port, Towards::map));
    arrays.erase(found);
  }
  if (!arrays.empty()) {
    refuse("the workload has no input named '{}'", arrays.begin()->first);
  }
  const std::size_t held = images.count();
  if (count > held) {
    refuse("--steps is {}, but the input has only {}", count.value_or(0), held);
  }
  if (count && *count < held) {
    images.leading = {*count};
    for (std::vector<float>& values : images.maps) {
      values.resize(values.size() / held * *count);
    }
  }
  return images;
}

Images synthesise_images(const Cnn& cnn, std::size_t count, unsigned seed) {
  std::size_t elements = 0;
  for (const CnnPort& port : cnn.inputs) {
    elements += cnn.maps[port.map].size();
  }
  if (elements > most_elements / count) {
    refuse("{} images of {} values are past the limit of {} values in a run's inputs",
           with_commas(count), with_commas(elements), with_commas(most_elements));
  }
  Images images{{count}, {}};
  for (const CnnPort& port : cnn.inputs) {
    const std::size_t size = cnn.maps[port.map].size();
    float* value = images.maps.emplace_back(count * size).data();
    for (std::size_t image = 0; image < count; ++image) {
      Random random(seed, port.name, image);
      auto wanted =
          static_cast<std::size_t>(std::llround(cnn.input_density * static_cast<double>(size)));
      for (std::size_t left = size; left > 0; --left, ++value) {
        if (wanted == left || random.below(left) < wanted) {
          *value = random.signed_unit(0.0625F);
          --wanted;
        }
      }
    }
  }
  return images;
}

Arrays present_images(const Cnn& cnn, Images outputs) {
  Arrays arrays;
  for (std::size_t index = 0; index < cnn.outputs.size(); ++index) {
    const CnnPort& port = cnn.outputs[index];
    Array& array = arrays[port.name] = {
        outputs.leading, reordered_images(std::move(outputs.maps[index]), port, Towards::user)};
    array.shape.insert(array.shape.end(), port.shape.begin(), port.shape.end());
    if (port.softmax) {
      softmax_rows(array.values, cnn.maps[port.map].size(), port.logarithm);
    }
  }
  return arrays;
}

std::shared_ptr<const std::vector<float>> weights_of(const Cnn& cnn, const CnnLayer& layer,
                                                     unsigned seed) {
  if (layer.weights) {
    return layer.weights;
  }
  const std::size_t count = cnn.weight_count(layer);
  if (count > most_nonzeros) {
    refuse("{} has {} weights, past the limit of {}", layer.name, with_commas(count),
           with_commas(most_nonzeros));
  }
  // The draws have a mean square of 7/16, and a rectifier drops half of the output's.
  const bool rectifies = layer.function.kind == Function::Kind::clip && layer.function.alpha == 0;
  const auto scale = static_cast<float>(
      std::sqrt((rectifies ? 32.0 : 16.0) / 7 / static_cast<double>(cnn.fan_in(layer))));
  auto weights = std::make_shared<std::vector<float>>(count);
  Random random(seed, layer.name);
  std::ranges::generate(*weights, [&] { return scale * random.signed_unit(0.25F); });
  return weights;
}

}  // namespace esesim
