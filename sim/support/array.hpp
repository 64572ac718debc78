#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

namespace esesim {

using Shape = std::vector<std::size_t>;

/// No array may have more elements.
inline constexpr std::size_t most_elements = std::size_t{1} << 29U;

/// A dense array in row-major order.
struct Array {
  Shape shape;
  std::vector<float> values;
};

/// By name. A lone `.npy` has the empty name.
using Arrays = std::map<std::string, Array>;

/// Refuses a shape past `most_elements`.
std::size_t element_count(const Shape& shape);
/// As "[4, 25, 10]".
std::string shape_text(const Shape& shape);
/// Refuses a NaN or an infinity, and names its index.
void require_finite(const Array& array);

}  // namespace esesim
