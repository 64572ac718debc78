#include <algorithm>

#include "support/huge_pages.hpp"
#include "support/line_reader.hpp"
#include "support/text.hpp"
#include "workload/matrix/market_scanner.hpp"
#include "workload/matrix/matrix_files.hpp"

namespace esesim {
namespace {

/// The matrix, with no entries yet, and how the file lists them.
struct MarketHeader : MatrixEntries {
  bool array = false;
  bool pattern = false;
  std::size_t listed = 0;  ///< the number of entries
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
  header.rows = take_count(line, "the number of rows", 1, max_matrix_side);
  header.columns = take_count(line, "the number of columns", 1, max_matrix_side);
  if (header.mirror != 0 && header.rows != header.columns) {
    refuse("a {} matrix must be square, not {} x {}", symmetry, header.rows, header.columns);
  }
  if (!header.array) {
    header.listed = take_count(line, "the number of entries", 0, max_nonzeros);
  } else if (header.mirror == 0) {
    header.listed = header.rows * header.columns;
  } else {
    header.listed = header.rows * (header.mirror > 0 ? header.rows + 1 : header.rows - 1) / 2;
  }
  expect_line_end(line, "the sizes");
  return header;
}

/// Fortran writes an exponent with a D.
std::optional<double> market_number(std::string_view word) {
  if (const std::optional<double> value = number_in(word)) {
    return value;
  }
  const std::size_t exponent = word.find_first_of("Dd");
  return exponent == std::string_view::npos
             ? std::nullopt
             : number_in(std::string(word).replace(exponent, 1, "e"));
}

float take_market_value(std::string_view& line, std::size_t row, std::size_t column) {
  const std::string_view word = take_word(line);
  const std::optional<double> value = market_number(word);
  if (!value) {
    refuse("entry ({}, {}) needs a number, not '{}'", row + 1, column + 1, excerpt(word));
  }
  return entry_value(*value, row, column);
}

MatrixEntries read_market_body(LineReader& lines, const MarketHeader& header) {
  MatrixEntries body = header;
  reserve_in_huge_pages(body.entries,
                        std::min<std::uint64_t>(header.listed, lines.stored_bytes() / 4));
  const auto top_of = [&](std::size_t column) {  // an array runs down its columns
    return header.mirror == 0 ? 0 : column + (header.mirror < 0 ? 1 : 0);
  };
  std::size_t column = 0;
  std::size_t row = top_of(0);
  for (std::size_t count = 0; count < header.listed; ++count, ++row) {
    if (!header.array) {
      count += scan_market_entries(lines, header.listed - count - 1, !header.pattern, body);
    }
    std::string_view line = lines.next_filled("%").value_or("");
    if (line.empty()) {
      refuse("the file ends after {} of its {} entries", with_commas(count),
             with_commas(header.listed));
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
    body.entries.push_back(
        {static_cast<std::uint32_t>(row), static_cast<std::uint32_t>(column), value});
  }
  if (lines.next_filled("%")) {
    refuse("there are more than the {} entries that the header gives", with_commas(header.listed));
  }
  return body;
}

}  // namespace

SparseMatrix read_matrix_market(const Path& path, const std::string& member) {
  LineReader lines(path, {.file_bytes = max_matrix_file_bytes}, member);
  return lines.with_place(
      [&] { return assemble_matrix(read_market_body(lines, read_market_header(lines))); });
}

}  // namespace esesim
