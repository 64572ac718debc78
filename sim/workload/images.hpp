#pragma once

#include "workload/cnn.hpp"

namespace esesim {

/// What goes into or comes out of a CNN.
struct Images {
  Shape leading;  ///< the axes that count images in the user's arrays; outputs mirror them
  std::vector<std::vector<float>> maps;  ///< for each port, [image][channel][row][column]

  [[nodiscard]] std::size_t count() const { return element_count(leading); }
};

/// Refuses arrays that do not fit the inputs. `count`, if given, keeps only so many images.
Images accept_images(const Cnn& cnn, Arrays arrays, std::optional<std::size_t> count);
/// Each image is seeded by its index.
Images synthesise_images(const Cnn& cnn, std::size_t count, unsigned seed);
/// Also applies any softmax.
Arrays present_images(const Cnn& cnn, Images outputs);

/// A convolution's own weights, or seeded dense ones that keep its output as large as its input.
std::shared_ptr<const std::vector<float>> weights_of(const Cnn& cnn, const CnnLayer& layer,
                                                     unsigned seed);

}  // namespace esesim
