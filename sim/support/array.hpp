#pragma once

#include <cstddef>
#include <map>
#include <span>
#include <string>
#include <vector>

namespace esesim {

using Shape = std::vector<std::size_t>;

/// No array may have more elements.
inline constexpr std::size_t max_elements = std::size_t{1} << 29U;
inline constexpr std::size_t max_dimensions = 32;

/// A dense array in row-major order.
struct Array {
  Shape shape;
  std::vector<float> values;
};

/// Arrays by their names. The one array of a `.npy` file has the empty name.
using Arrays = std::map<std::string, Array>;

/// The product of the extents. Refuses a shape that is past the limit of elements.
std::size_t element_count(const Shape& shape);
/// A shape as messages show it: "[4, 25, 10]".
std::string shape_text(const Shape& shape);
/// Refuses a NaN or an infinity in the part of an array that starts at element `first`, and names
/// its index.
void require_finite(std::span<const float> part, const Shape& shape, std::size_t first,
                    bool column_major);

/// Transposes a matrix whose rows start `stride` values apart. The result has no gaps.
std::vector<float> transposed(std::span<const float> values, std::size_t rows, std::size_t columns,
                              std::size_t stride);

/// Replaces each run of `width` values by its softmax, or by the logarithm of that.
void softmax_rows(std::span<float> values, std::size_t width, bool logarithm);

}  // namespace esesim
