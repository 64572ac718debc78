#pragma once

#include "workload/cnn.hpp"

namespace esesim {

/// A map as the sparse engine's memory holds it: [row][column][channel], so that a row of a window
/// is one run of elements, inside a border of zeros.
struct MapLayout {
  MapShape shape;
  std::size_t top = 0;
  std::size_t left = 0;
  std::size_t bottom = 0;
  std::size_t right = 0;

  [[nodiscard]] std::size_t row_elements() const {
    return (left + shape.width + right) * shape.channels;
  }
  [[nodiscard]] std::size_t elements() const {
    return (top + shape.height + bottom) * row_elements();
  }
  /// Where a pixel of the map starts.
  [[nodiscard]] std::size_t pixel(std::size_t row, std::size_t column) const {
    return (top + row) * row_elements() + (left + column) * shape.channels;
  }
};

/// Each map with the widest border that any convolution of it reaches into.
std::vector<MapLayout> map_layouts(const Cnn& cnn);

}  // namespace esesim
