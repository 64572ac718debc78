#include "workload/onnx/weight_rows.hpp"

#include <algorithm>

namespace esesim::importer {

void each_weight_row(const Weights& weights, const std::vector<std::uint32_t>& order,
                     const Reals& scale, const std::function<void(std::span<const float>)>& use) {
  // Several rows are taken together, so that a transposed matrix is read in whole cache lines.
  const std::size_t together = weights.transposed ? std::min<std::size_t>(weights.rows, 16) : 1;
  const Reals factors = stretched(scale.empty() ? Reals{1} : scale, weights.rows);
  Reals block(together * weights.columns);
  for (std::size_t first = 0; first < weights.rows; first += together) {
    const std::size_t rows = std::min(together, weights.rows - first);
    for (std::size_t column = 0; column < weights.columns; ++column) {
      for (std::size_t row = 0; row < rows; ++row) {
        block[row * weights.columns + column] =
            factors[first + row] * weights.at(first + row, order.empty() ? column : order[column]);
      }
    }
    require_finite_numbers(block);
    for (std::size_t row = 0; row < rows; ++row) {
      use(std::span(block).subspan(row * weights.columns, weights.columns));
    }
  }
}

}  // namespace esesim::importer
