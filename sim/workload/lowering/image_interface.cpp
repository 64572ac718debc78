#include "workload/lowering/image_interface.hpp"

#include "support/error.hpp"

namespace esesim {
namespace {

void require_one_image_step(std::optional<std::size_t> steps) {
  if (steps.value_or(1) != 1) {
    refuse(
        "--steps does not apply to a CNN on the sparse engine, where an image is a stream of one "
        "step; give more images with --input");
  }
}

/// Calls `visit(in_images, in_sequence)` with both places of every value of `count` images.
template <class Visit>
void each_image_value(const MapLayout& layout, std::size_t count, const Visit& visit) {
  constexpr std::size_t strip = 16;  // a cache line of each plane at a time
  const MapShape& shape = layout.shape;
  for (std::size_t row = 0; row < shape.height; ++row) {
    for (std::size_t first = 0; first < shape.width; first += strip) {
      const std::size_t columns = std::min(strip, shape.width - first);
      for (std::size_t channel = 0; channel < shape.channels; ++channel) {
        const std::size_t in_image = (channel * shape.height + row) * shape.width + first;
        const std::size_t element = layout.pixel(row, first) + channel;
        for (std::size_t image = 0; image < count; ++image) {
          for (std::size_t column = 0; column < columns; ++column) {
            visit(image * shape.size() + in_image + column,
                  (element + column * shape.channels) * count + image);
          }
        }
      }
    }
  }
}

}  // namespace

Stimulus ImageInterface::lay_out(const Network& network, Images images) const {
  Stimulus stimulus{images.count(), 1, SequenceValues<float>(network.sequences.size())};
  stimulus.image_axes = images.leading;
  check_run_size(network, stimulus.streams, 1);
  for (std::size_t port = 0; port < cnn_.inputs.size(); ++port) {
    const MapLayout& layout = layouts_[cnn_.inputs[port].map];
    const std::vector<float> given = std::move(images.maps[port]);
    std::vector<float>& sequence = stimulus.inputs[port];
    sequence.resize(layout.elements() * stimulus.streams);
    each_image_value(layout, stimulus.streams,
                     [&](std::size_t from, std::size_t to) { sequence[to] = given[from]; });
  }
  return stimulus;
}

Stimulus ImageInterface::accept(const Network& network, Arrays arrays,
                                std::optional<std::size_t> steps) const {
  require_one_image_step(steps);
  return lay_out(network, accept_images(cnn_, std::move(arrays), std::nullopt));
}

Stimulus ImageInterface::synthesise(const Network& network, std::size_t channels,
                                    std::optional<std::size_t> steps, unsigned seed) const {
  require_one_image_step(steps);
  try {
    check_run_size(network, channels, 1);
  } catch (const InputError& error) {
    refuse("{}{}", error.what(),
           channels > 1 ? "; each channel takes an image, so set fewer channels" : "");
  }
  return lay_out(network, synthesise_images(cnn_, channels, seed));
}

Arrays ImageInterface::present(const Network& /*network*/, const Stimulus& stimulus,
                               SequenceValues<float> outputs) const {
  Images images{stimulus.image_axes, {}};
  for (std::size_t port = 0; port < cnn_.outputs.size(); ++port) {
    const std::vector<float> sequence = std::move(outputs[cnn_.inputs.size() + port]);
    std::vector<float>& values = images.maps.emplace_back(sequence.size());
    each_image_value({cnn_.maps[cnn_.outputs[port].map]}, stimulus.streams,
                     [&](std::size_t to, std::size_t from) { values[to] = sequence[from]; });
  }
  return present_images(cnn_, std::move(images));
}

}  // namespace esesim
