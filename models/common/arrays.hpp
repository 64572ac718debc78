#pragma once

#include <algorithm>
#include <boost/align/aligned_allocator.hpp>
#include <vector>

namespace esesim {

/// A vector that starts on a cache line, so that no vector load straddles two.
template <class T>
using AlignedVector = std::vector<T, boost::alignment::aligned_allocator<T, 64>>;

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
