#pragma once

#include <algorithm>
#include <cstddef>

namespace esesim {

/// Copies `rows` runs of `width` elements between arrays whose rows lie a stride apart.
template <class T>
void copy_rows(const T* from, std::size_t from_stride, T* to, std::size_t to_stride,
               std::size_t rows, std::size_t width) {
  if (from_stride == width && to_stride == width) {
    std::copy_n(from, rows * width, to);
    return;
  }
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t i = 0; i < width; ++i) {
      to[row * to_stride + i] = from[row * from_stride + i];
    }
  }
}

}  // namespace esesim
