#include "support/array.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "support/error.hpp"
#include "support/text.hpp"

namespace esesim {

std::size_t element_count(const Shape& shape) {
  std::size_t count = 1;
  for (const std::size_t extent : shape) {
    if (extent > most_elements || (count *= extent) > most_elements) {
      refuse("shape {} is past the limit of {} elements", shape_text(shape),
             with_commas(most_elements));
    }
  }
  return count;
}

std::string shape_text(const Shape& shape) { return fmt::format("[{}]", fmt::join(shape, ", ")); }

void require_finite(const Array& array) {
  const auto bad =
      std::ranges::find_if(array.values, [](float value) { return !std::isfinite(value); });
  if (bad == array.values.end()) {
    return;
  }
  Shape index(array.shape.size());
  auto rest = static_cast<std::size_t>(bad - array.values.begin());
  for (std::size_t axis = index.size(); axis-- > 0; rest /= array.shape[axis]) {
    index[axis] = rest % array.shape[axis];
  }
  refuse("the value at {} is {}", shape_text(index), std::isnan(*bad) ? "NaN" : "infinite");
}

}  // namespace esesim
