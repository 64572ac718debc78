#include <algorithm>
#include <cmath>

#include "graph/random.hpp"
#include "support/line_reader.hpp"
#include "support/text.hpp"
#include "workload/matrix/matrix_files.hpp"

namespace esesim {
namespace {

std::vector<std::uint32_t> read_smtx_offsets(std::string_view line, std::size_t rows,
                                             std::size_t nonzeros) {
  std::vector<std::uint32_t> offsets;
  for (std::string_view rest = line; !take_word(rest).empty(); rest = line) {
    offsets.push_back(static_cast<std::uint32_t>(
        offsets.empty() ? take_count(line, "the first row offset", 0, 0)
                        : take_count(line, "the next row offset", offsets.back(), nonzeros)));
  }
  if (offsets.size() != rows + 1) {
    refuse("there are {} row offsets, but {} rows need {}", with_commas(offsets.size()),
           with_commas(rows), with_commas(rows + 1));
  }
  if (offsets.back() != nonzeros) {
    refuse("the last row offset is {}, but the header gives {} non-zeros", offsets.back(),
           nonzeros);
  }
  return offsets;
}

SparseMatrix parse_smtx(LineReader& lines, unsigned seed) {
  const auto next_line = [&] { return lines.next_filled("%#").value_or(""); };
  std::string_view line = next_line();
  const std::size_t rows = take_count(line, "the number of rows", 1, max_matrix_side);
  const std::size_t width = take_count(line, "the number of columns", 1, max_matrix_side);
  const std::size_t nonzeros =
      take_count(line, "the number of non-zeros", 0, std::min(max_nonzeros, rows * width));
  if (!take_word(line).empty()) {
    refuse("the first line must be 'rows, columns, nonzeros'");
  }
  const std::vector<std::uint32_t> offsets = read_smtx_offsets(next_line(), rows, nonzeros);

  line = next_line();
  SparseMatrix matrix(width);
  matrix.reserve(std::min(nonzeros, line.size()));
  // As with synthetic matrices, the output is about as large as the input.
  const auto scale = static_cast<float>(
      std::sqrt(2 / std::max(1.0, static_cast<double>(nonzeros) / static_cast<double>(rows))));
  Random random(seed, "smtx");
  std::vector<std::uint32_t> columns;
  std::vector<float> values;
  for (std::size_t row = 0; row < rows; ++row) {
    columns.clear();
    values.clear();
    for (std::size_t index = offsets[row]; index < offsets[row + 1]; ++index) {
      columns.push_back(
          static_cast<std::uint32_t>(take_count(line, "a column index", 0, width - 1)));
      values.push_back(scale * random.signed_unit(0.25F));
    }
    if (!std::ranges::is_sorted(columns)) {
      std::ranges::sort(columns);
    }
    if (const auto twice = std::ranges::adjacent_find(columns); twice != columns.end()) {
      refuse("row {} lists column {} twice", row, *twice);
    }
    matrix.add_row(columns, values);
  }
  if (!take_word(line).empty() || !next_line().empty()) {
    refuse("there is more than the {} column indices that the header gives", with_commas(nonzeros));
  }
  return matrix;
}

}  // namespace

SparseMatrix read_smtx(const Path& path, unsigned seed, const std::string& member) {
  LineReader lines(path, {.file_bytes = max_matrix_file_bytes}, member);
  return lines.with_place([&] { return parse_smtx(lines, seed); });
}

}  // namespace esesim
