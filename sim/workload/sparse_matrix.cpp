#include "workload/sparse_matrix.hpp"

#include <algorithm>
#include <numeric>

#include "support/error.hpp"
#include "support/text.hpp"

namespace esesim {

SparseMatrix SparseMatrix::from_dense(std::span<const float> values, std::size_t columns) {
  SparseMatrix matrix(columns);
  matrix.reserve(values.size() - static_cast<std::size_t>(std::ranges::count(values, 0.0F)));
  for (std::size_t start = 0; start < values.size(); start += columns) {
    matrix.add_dense_row(values.subspan(start, columns));
  }
  return matrix;
}

void SparseMatrix::add_row(std::span<const std::uint32_t> columns, std::span<const float> values) {
  if (values_.size() + values.size() > most_nonzeros) {
    refuse("a matrix is past the limit of {} non-zeros", with_commas(most_nonzeros));
  }
  column_starts_.push_back(static_cast<std::uint32_t>(listed_.size()));
  if (values.size() < columns_) {
    listed_.insert(listed_.end(), columns.begin(), columns.end());
  } else if (every_column_.empty()) {
    every_column_.resize(columns_);
    std::iota(every_column_.begin(), every_column_.end(), 0);
  }
  values_.insert(values_.end(), values.begin(), values.end());
  starts_.push_back(static_cast<std::uint32_t>(values_.size()));
}

void SparseMatrix::add_dense_row(std::span<const float> values) {
  if (std::ranges::count(values, 0.0F) == 0) {
    add_row({}, values);
    return;
  }
  std::vector<std::uint32_t> columns;
  std::vector<float> kept;
  for (std::uint32_t column = 0; column < values.size(); ++column) {
    if (values[column] != 0) {
      columns.push_back(column);
      kept.push_back(values[column]);
    }
  }
  add_row(columns, kept);
}

}  // namespace esesim
