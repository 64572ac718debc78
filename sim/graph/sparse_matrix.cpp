#include "graph/sparse_matrix.hpp"

#include <algorithm>

#include "support/error.hpp"
#include "support/text.hpp"

namespace esesim {

SparseMatrix::SparseMatrix(std::vector<float> values, std::size_t columns)
    : columns_(columns), values_(std::move(values)) {
  for (std::size_t end = columns; end <= values_.size(); end += columns) {
    starts_.push_back(static_cast<std::uint32_t>(end));
  }
  listed_starts_.resize(starts_.size());
}

SparseMatrix SparseMatrix::with_rows_changed(
    const std::function<void(std::size_t, std::vector<float>&)>& change) const {
  SparseMatrix changed(columns_);
  changed.reserve(nonzeros());
  std::vector<float> values(columns_);
  for (std::size_t row = 0; row < rows(); ++row) {
    copy_row(row, values);
    change(row, values);
    changed.add_dense_row(values);
  }
  return changed;
}

void SparseMatrix::copy_row(std::size_t row, std::span<float> values) const {
  std::ranges::fill(values, 0.0F);
  const float* value = row_values(row).data();
  for (const std::uint32_t column : row_columns(row)) {
    values[column] = *value++;
  }
}

std::shared_ptr<const SparseMatrix> with_zeros(const std::shared_ptr<const SparseMatrix>& matrix) {
  const std::size_t columns = matrix->columns();
  if (matrix->nonzeros() == matrix->rows() * columns) {
    return matrix;
  }
  std::vector<float> values(matrix->rows() * columns);
  for (std::size_t row = 0; row < matrix->rows(); ++row) {
    matrix->copy_row(row, std::span(values).subspan(row * columns, columns));
  }
  return std::make_shared<SparseMatrix>(std::move(values), columns);
}

void SparseMatrix::add_row(std::span<const std::uint32_t> columns, std::span<const float> values) {
  if (values_.size() + values.size() > max_nonzeros) {
    refuse("a matrix is past the limit of {} non-zeros", with_commas(max_nonzeros));
  }
  constexpr std::size_t large = std::size_t{1} << 20U;
  const std::size_t zeros = columns_ - values.size();
  if (zeros > 0 && (listed_.size() < large || zeros > columns_ / 4)) {
    if (listed_.empty()) {
      listed_.reserve(values_.capacity() - values_.size());
    }
    listed_.insert(listed_.end(), columns.begin(), columns.end());
  } else if (zeros > 0) {
    std::ranges::set_difference(columns_without({}), columns, std::back_inserter(listed_));
  }
  listed_starts_.push_back(static_cast<std::uint32_t>(listed_.size()));
  values_.insert(values_.end(), values.begin(), values.end());
  starts_.push_back(static_cast<std::uint32_t>(values_.size()));
}

std::span<const std::uint32_t> SparseMatrix::columns_without(
    std::span<const std::uint32_t> zeros) const {
  if (!unpacked_.empty() && std::ranges::equal(zeros, unpacked_zeros_)) {
    return std::span(unpacked_).first(columns_ - zeros.size());
  }
  unpacked_zeros_.assign(zeros.begin(), zeros.end());
  // First count the zeros just before each non-zero; their running total then gives its column.
  unpacked_.assign(columns_ + 1, 0);
  for (std::size_t before = 0; before < zeros.size(); ++before) {
    ++unpacked_[zeros[before] - before];
  }
  for (std::uint32_t place = 0, skipped = 0; place < columns_; ++place) {
    skipped += unpacked_[place];
    unpacked_[place] = place + skipped;
  }
  return std::span(unpacked_).first(columns_ - zeros.size());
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
