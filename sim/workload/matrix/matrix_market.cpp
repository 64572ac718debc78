#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <numeric>

#include "support/text.hpp"
#include "workload/line_reader.hpp"
#include "workload/matrix/matrix_files.hpp"

namespace esesim {
namespace {

struct MarketHeader {
  bool array = false;
  bool pattern = false;
  int mirror = 0;  ///< 1 if symmetric, -1 if skew-symmetric
  std::size_t rows = 0;
  std::size_t columns = 0;
  std::size_t entries = 0;
};

struct MarketEntry {
  std::uint32_t row;
  std::uint32_t column;
  float value;
};

struct MarketBody {
  std::vector<MarketEntry> entries;
  bool above = false;  ///< whether the file lists any on this side of the diagonal
  bool below = false;
};

void expect_line_end(std::string_view line, std::string_view expected) {
  if (const std::string_view word = take_word(line); !word.empty() && word[0] != '%') {
    refuse("'{}' follows {}", excerpt(word), expected);
  }
}

MarketHeader read_market_header(LineReader& lines) {
  std::string_view line = lines.next_filled("").value_or("");
  line.remove_prefix(std::min(line.size(), line.find_first_not_of("% \t")));
  if (lower_case(take_word(line)) != "matrixmarket") {
    refuse(
        "a Matrix Market file starts with a line such as "
        "'%%MatrixMarket matrix coordinate real general'");
  }
  const auto choose = [&](std::string_view what, const std::vector<std::string>& choices) {
    return choices[parse_choice(what, excerpt(take_word(line)), choices)];
  };
  MarketHeader header;
  choose("the object", {"matrix"});
  header.array = choose("the format", {"coordinate", "array"}) == "array";
  const std::string field =
      choose("the field", {"real", "double", "integer", "unsigned-integer", "pattern", "complex"});
  if (field == "complex") {
    refuse("the matrix is complex, and the hardware multiplies real numbers");
  }
  header.pattern = field == "pattern";
  if (header.pattern && header.array) {
    refuse("an array cannot be a pattern");
  }
  const std::string symmetry =
      choose("the symmetry", {"general", "symmetric", "skew-symmetric", "hermitian"});
  if (symmetry != "general") {
    header.mirror = symmetry == "skew-symmetric" ? -1 : 1;
  }

  line = lines.next_filled("%").value_or("");
  header.rows = take_count(line, "the number of rows", 1, most_matrix_side);
  header.columns = take_count(line, "the number of columns", 1, most_matrix_side);
  if (header.mirror != 0 && header.rows != header.columns) {
    refuse("a {} matrix must be square, not {} x {}", symmetry, header.rows, header.columns);
  }
  if (!header.array) {
    header.entries = take_count(line, "the number of entries", 0, most_nonzeros);
  } else if (header.mirror == 0) {
    header.entries = header.rows * header.columns;
  } else {
    header.entries = header.rows * (header.mirror > 0 ? header.rows + 1 : header.rows - 1) / 2;
  }
  expect_line_end(line, "the sizes");
  return header;
}

/// Nothing unless the whole word is a number.
std::optional<double> market_number(std::string_view word) {
  word.remove_prefix(word.starts_with('+') ? 1 : 0);
  double value = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
  const auto used = static_cast<std::size_t>(end - word.data());
  if (used < word.size() && (word[used] == 'D' || word[used] == 'd')) {  // Fortran's exponent
    return market_number(std::string(word).replace(used, 1, "e"));
  }
  return error == std::errc() && used == word.size() ? std::optional(value) : std::nullopt;
}

/// A value too small for a float keeps its place in the pattern.
float market_float(double value, std::size_t row, std::size_t column) {
  if (!(std::abs(value) <= std::numeric_limits<float>::max())) {
    refuse("entry ({}, {}) is {}, which is not finite{}", row + 1, column + 1, value,
           std::isfinite(value) ? " as a 32-bit float" : "");
  }
  constexpr double least = std::numeric_limits<float>::min();
  return static_cast<float>(value == 0 ? 0
                                       : std::copysign(std::max(std::abs(value), least), value));
}

float take_market_value(std::string_view& line, std::size_t row, std::size_t column) {
  const std::string_view word = take_word(line);
  const std::optional<double> value = market_number(word);
  if (!value) {
    refuse("entry ({}, {}) needs a number, not '{}'", row + 1, column + 1, excerpt(word));
  }
  return market_float(*value, row, column);
}

MarketBody read_market_body(LineReader& lines, const MarketHeader& header) {
  MarketBody body;
  body.entries.reserve(std::min(header.entries, lines.bytes_left() / 4));
  const auto top_of = [&](std::size_t column) {  // an array runs down its columns
    return header.mirror == 0 ? 0 : column + (header.mirror < 0 ? 1 : 0);
  };
  std::size_t column = 0;
  std::size_t row = top_of(0);
  for (std::size_t count = 0; count < header.entries; ++count, ++row) {
    std::string_view line = lines.next_filled("%").value_or("");
    if (line.empty()) {
      refuse("the file ends after {} of its {} entries", with_commas(count),
             with_commas(header.entries));
    }
    if (!header.array) {
      row = take_count(line, "the row", 1, header.rows) - 1;
      column = take_count(line, "the column", 1, header.columns) - 1;
    } else if (row == header.rows) {
      row = top_of(++column);
    }
    const float value = header.pattern ? 1 : take_market_value(line, row, column);
    expect_line_end(
        line, header.pattern ? "an entry of a pattern, which has no value" : "an entry's value");
    if (value == 0) {
      continue;
    }
    if (header.mirror < 0 && row == column) {
      refuse("entry ({0}, {0}) is not zero, but the matrix is skew-symmetric", row + 1);
    }
    body.above |= row < column;
    body.below |= row > column;
    body.entries.push_back(
        {static_cast<std::uint32_t>(row), static_cast<std::uint32_t>(column), value});
  }
  if (lines.next_filled("%")) {
    refuse("there are more than the {} entries that the header gives", with_commas(header.entries));
  }
  return body;
}

using PlacedValue = std::pair<std::uint32_t, float>;

/// A counting sort, with mirror images added. Row r ends at `ends[r]`.
std::vector<PlacedValue> sorted_by_row(const std::vector<MarketEntry>& entries, int mirror,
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

SparseMatrix assemble_market(const MarketHeader& header, MarketBody body) {
  std::vector<std::uint32_t> ends(header.rows + 1);
  std::vector<PlacedValue> sorted =
      sorted_by_row(std::exchange(body.entries, {}), header.mirror, ends);
  SparseMatrix matrix(header.columns);
  matrix.reserve(sorted.size());
  std::vector<std::uint32_t> columns;
  std::vector<float> values;
  auto next = sorted.begin();
  for (std::size_t row = 0; row < header.rows; ++row) {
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
        if (header.mirror != 0 && body.above && body.below && column != row) {
          refuse("entry ({}, {}) is listed twice; a file with both triangles must say 'general'",
                 row + 1, column + 1);
        }
        sum += next->second;
      }
      if (sum != 0) {
        columns.push_back(column);
        values.push_back(market_float(sum, row, column));
      }
    }
    matrix.add_row(columns, values);
  }
  return matrix;
}

}  // namespace

SparseMatrix read_matrix_market(const Path& path) {
  MarketHeader header;
  MarketBody body;
  {
    LineReader lines(path, most_matrix_file_bytes);
    lines.with_place([&] {
      header = read_market_header(lines);
      body = read_market_body(lines, header);
    });
  }
  return at_place(path.string(), [&] { return assemble_market(header, std::move(body)); });
}

}  // namespace esesim
