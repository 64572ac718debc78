#include "workload/onnx/weight_cache.hpp"

namespace esesim::importer {
namespace {

SparseMatrix converted(const WeightSource& source) {
  const std::size_t columns = source.columns;
  const auto values =
      std::span(*source.values).subspan(source.first_row * columns, source.rows * columns);
  require_finite_numbers(values);
  SparseMatrix matrix(columns);
  matrix.reserve(values.size() - static_cast<std::size_t>(std::ranges::count(values, 0.0F)));
  // Several rows are taken together, so that a transposed matrix is read in whole cache lines.
  const std::size_t together = source.transposed ? std::min<std::size_t>(source.rows, 16) : 1;
  Reals block(together * columns);
  for (std::size_t first = 0; first < source.rows; first += together) {
    const std::size_t rows = std::min(together, source.rows - first);
    for (std::size_t column = 0; column < columns; ++column) {
      const std::size_t from = source.order.empty() ? column : source.order[column];
      for (std::size_t row = 0; row < rows; ++row) {
        block[row * columns + column] = source.at(first + row, from);
      }
    }
    for (std::size_t row = 0; row < rows; ++row) {
      matrix.add_dense_row(std::span(block).subspan(row * columns, columns));
    }
  }
  return matrix;
}

}  // namespace

std::shared_ptr<const SparseMatrix> WeightCache::get(const WeightSource& source) {
  std::shared_ptr<const SparseMatrix>& matrix = matrices_[source];
  if (!matrix) {
    matrix = std::make_shared<SparseMatrix>(converted(source));
  }
  return matrix;
}

}  // namespace esesim::importer
