#include "support/array.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "support/error.hpp"
#include "support/text.hpp"

namespace esesim {

std::size_t element_count(const Shape& shape) {
  std::size_t count = 1;
  for (const std::size_t extent : shape) {
    count *= extent;
    if (extent > max_elements || count > max_elements) {
      refuse("shape {} is past the limit of {} elements", shape_text(shape),
             with_commas(max_elements));
    }
  }
  return count;
}

std::string shape_text(const Shape& shape) { return fmt::format("[{}]", fmt::join(shape, ", ")); }

void require_finite(std::span<const float> part, const Shape& shape, std::size_t first,
                    bool column_major) {
  const auto bad = std::ranges::find_if(part, [](float value) { return !std::isfinite(value); });
  if (bad == part.end()) {
    return;
  }
  Shape index(shape.size());
  std::size_t rest = first + static_cast<std::size_t>(bad - part.begin());
  for (std::size_t step = 0; step < shape.size(); ++step) {
    const std::size_t axis = column_major ? step : shape.size() - 1 - step;
    index[axis] = rest % shape[axis];
    rest /= shape[axis];
  }
  refuse("the value at {} is {}", shape_text(index),
         std::isnan(*bad) ? "NaN" : "infinite in float32");
}

std::vector<float> transposed(std::span<const float> values, std::size_t rows, std::size_t columns,
                              std::size_t stride) {
  constexpr std::size_t tile = 32;
  std::vector<float> result(rows * columns);
  for (std::size_t top = 0; top < rows; top += tile) {
    for (std::size_t left = 0; left < columns; left += tile) {
      for (std::size_t column = left; column < std::min(columns, left + tile); ++column) {
        for (std::size_t row = top; row < std::min(rows, top + tile); ++row) {
          result[column * rows + row] = values[row * stride + column];
        }
      }
    }
  }
  return result;
}

void softmax_rows(std::span<float> values, std::size_t width, bool logarithm) {
  for (std::size_t start = 0; start < values.size(); start += width) {
    const std::span row = values.subspan(start, width);
    const double largest = std::ranges::max(row);
    double total = 0;
    for (const float value : row) {
      total += std::exp(value - largest);
    }
    const double log_total = largest + std::log(total);
    for (float& value : row) {
      value = static_cast<float>(logarithm ? value - log_total : std::exp(value - log_total));
    }
  }
}

}  // namespace esesim
