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
    if (listed_.empty()) {
      listed_.reserve(values_.capacity() - values_.size());
    }
    listed_.insert(listed_.end(), columns.begin(), columns.end());
  } else if (every_column_.empty()) {
    every_column_.resize(columns_);
    std::iota(every_column_.begin(), every_column_.end(), 0);
  }
  values_.insert(values_.end(), values.begin(), values.end());
  starts_.push_back(static_cast<std::uint32_t>(values_.size()));
}

void SparseMatrix::add_dense_row(std::span<const float> values) {
  const auto zeros = static_cast<std::size_t>(std::ranges::count(values, 0.0F));
  if (zeros == 0) {
    add_row({}, values);
    return;
  }
  // Every value is written, and a zero is then written over: there is no branch to mispredict.
  const std::size_t nonzeros = values.size() - zeros;
  std::vector<std::uint32_t> columns(nonzeros);
  std::vector<float> kept(nonzeros);
  for (std::uint32_t column = 0, count = 0; count < nonzeros; ++column) {
    columns[count] = column;
    kept[count] = values[column];
    count += values[column] != 0 ? 1 : 0;
  }
  add_row(columns, kept);
}

}  // namespace esesim
