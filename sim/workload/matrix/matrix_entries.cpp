#include "workload/matrix/matrix_files.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include "support/error.hpp"

namespace esesim {
namespace {

using PlacedValue = std::pair<std::uint32_t, float>;

/// A counting sort, with mirror images added. Row r ends at `ends[r]`.
std::vector<PlacedValue> sorted_by_row(const std::vector<MatrixEntry>& entries, int mirror,
                                       std::vector<std::uint32_t>& ends) {
  const auto each = [&](const auto& visit) {
    for (const auto& [row, column, value] : entries) {
      visit(row, PlacedValue(column, value));
      if (mirror != 0 && row != column) {
        visit(column, PlacedValue(row, static_cast<float>(mirror) * value));
      }
    }
  };
  each([&](std::uint32_t row, const PlacedValue&) { ++ends[row + 1]; });
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  std::vector<PlacedValue> sorted(ends.back());
  each([&](std::uint32_t row, const PlacedValue& placed) { sorted[ends[row]++] = placed; });
  return sorted;
}

}  // namespace

float entry_value(double value, std::size_t row, std::size_t column) {
  if (!(std::abs(value) <= std::numeric_limits<float>::max())) {
    refuse("entry ({}, {}) is {}, which is not finite{}", row + 1, column + 1, value,
           std::isfinite(value) ? " as a 32-bit float" : "");
  }
  constexpr double least = std::numeric_limits<float>::min();
  return static_cast<float>(value == 0 ? 0
                                       : std::copysign(std::max(std::abs(value), least), value));
}

SparseMatrix assemble_matrix(MatrixEntries listed) {
  const auto above = [](const MatrixEntry& entry) { return entry.row < entry.column; };
  const auto below = [](const MatrixEntry& entry) { return entry.row > entry.column; };
  const bool mirrors_both_triangles = listed.mirror != 0 &&
                                      std::ranges::any_of(listed.entries, above) &&
                                      std::ranges::any_of(listed.entries, below);
  std::vector<std::uint32_t> ends(listed.rows + 1);
  std::vector<PlacedValue> sorted =
      sorted_by_row(std::exchange(listed.entries, {}), listed.mirror, ends);
  SparseMatrix matrix(listed.columns);
  matrix.reserve(sorted.size());
  std::vector<std::uint32_t> columns;
  std::vector<float> values;
  auto next = sorted.begin();
  for (std::size_t row = 0; row < listed.rows; ++row) {
    const auto end = sorted.begin() + ends[row];
    if (!std::is_sorted(next, end)) {
      std::sort(next, end);
    }
    columns.clear();
    values.clear();
    while (next != end) {
      const std::uint32_t column = next->first;
      double sum = (next++)->second;
      for (; next != end && next->first == column; ++next) {
        if (mirrors_both_triangles && column != row) {
          refuse("entry ({}, {}) is listed twice; a file with both triangles must say 'general'",
                 row + 1, column + 1);
        }
        sum += next->second;
      }
      if (sum != 0) {
        columns.push_back(column);
        values.push_back(entry_value(sum, row, column));
      }
    }
    matrix.add_row(columns, values);
  }
  return matrix;
}

}  // namespace esesim
