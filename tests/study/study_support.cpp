#include "study/study_support.hpp"

#include <iterator>
#include <sstream>

#include "support/text.hpp"

namespace esesim::test {

std::vector<CsvRow> parse_csv(const std::string& text) {
  std::vector<std::vector<std::string>> lines = {{""}};
  bool quoted = false;
  char previous = 0;
  for (const char letter : text) {
    if (letter == '"') {
      lines.back().back() += !quoted && previous == '"' ? "\"" : "";
      quoted = !quoted;
    } else if (!quoted && letter == ',') {
      lines.back().emplace_back();
    } else if (!quoted && letter == '\n') {
      lines.push_back({""});
    } else {
      lines.back().back() += letter;
    }
    previous = letter;
  }
  std::vector<CsvRow> rows;
  for (std::size_t line = 1; line + 1 < lines.size(); ++line) {
    CsvRow& row = rows.emplace_back();
    for (std::size_t column = 0; column < lines[line].size(); ++column) {
      row[lines[0].at(column)] = lines[line][column];
    }
    REQUIRE(row.size() == lines[0].size());
  }
  return rows;
}

std::vector<CsvRow> sweep_rows(const Sandbox& box, const std::string& folder) {
  std::vector<CsvRow> rows = parse_csv(box.read(folder + "/results.csv"));
  for (CsvRow& row : rows) {
    std::erase_if(row, [](const auto& cell) { return cell.first.starts_with("host."); });
  }
  return rows;
}

std::vector<std::string> column_of(const std::vector<CsvRow>& rows, const std::string& name) {
  std::vector<std::string> cells;
  cells.reserve(rows.size());
  for (const CsvRow& row : rows) {
    cells.push_back(row.at(name));
  }
  return cells;
}

std::string printed(const Sandbox& box, const std::string& arguments, int status) {
  const Outcome outcome = box.esesim(arguments);
  INFO(arguments << "\n" << outcome.out << outcome.err);
  CHECK(outcome.status == status);
  std::istringstream words(outcome.out);
  return join({std::istream_iterator<std::string>(words), {}}, " ");
}

}  // namespace esesim::test
