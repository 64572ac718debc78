#include "workload/sparse_matrix.hpp"

#include <algorithm>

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
