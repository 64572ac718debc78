#include "report/table.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "support/text.hpp"

namespace esesim {
namespace {

/// The terminal columns that UTF-8 text takes, as fmt counts them when it pads.
std::size_t shown_width(const std::string& text) {
  const std::size_t ample = 2 * text.size() + 1;
  return ample - (fmt::formatted_size("{:<{}}", text, ample) - text.size());
}

}  // namespace

Table::Table(const std::vector<Column>& columns) : widths_(columns.size()) {
  std::vector<std::string> headings;
  for (const Column& column : columns) {
    aligns_.push_back(column.align);
    headings.push_back(column.heading);
  }
  if (!std::ranges::all_of(headings, &std::string::empty)) {
    add(std::move(headings));
  }
}

void Table::add(std::vector<std::string> cells) {
  for (std::size_t column = 0; column < cells.size(); ++column) {
    cells[column] = printable(cells[column]);
    if (column + 1 < cells.size() || cells.size() == widths_.size()) {
      widths_.at(column) = std::max(widths_.at(column), shown_width(cells[column]));
    }
  }
  rows_.push_back(std::move(cells));
}

std::string Table::text(std::size_t indent) const {
  std::string text;
  for (const std::vector<std::string>& cells : rows_) {
    std::string line(indent, ' ');
    for (std::size_t column = 0; column < cells.size(); ++column) {
      const bool runs_on = column + 1 == cells.size() && cells.size() < widths_.size();
      line += runs_on || aligns_[column] == Align::left
                  ? fmt::format("{:<{}}  ", cells[column], widths_[column])
                  : fmt::format("{:>{}}  ", cells[column], widths_[column]);
    }
    text.append(line, 0, line.find_last_not_of(' ') + 1).push_back('\n');
  }
  return text;
}

}  // namespace esesim
