#include "workload/cnn/topology_columns.hpp"

#include <algorithm>
#include <cctype>

#include "support/error.hpp"
#include "support/text.hpp"

namespace esesim {
namespace {

constexpr std::ptrdiff_t fewest_topology_sizes = 3;

bool starts_with_digit(const std::string& cell) {
  return !cell.empty() && std::isdigit(static_cast<unsigned char>(cell[0])) != 0;
}

/// Empty for a spare column.
std::string column_for_heading(const std::string& cell) {
  const std::string heading = lower_case(cell);
  const auto says = [&](std::string_view word) { return heading.find(word) != std::string::npos; };
  if (heading == "m" || heading == "n" || heading == "k") {
    return {static_cast<char>(std::toupper(heading[0]))};
  }
  if (says("spars")) {
    return "sparsity";
  }
  if (says("batch")) {
    return "batch size";
  }
  if (says("stride")) {
    return says("width") || says("col") || heading.ends_with('w') ? "column stride" : "stride";
  }
  if (says("ofmap") || says("output")) {
    return "";
  }
  const bool filter = says("filter") || says("kernel");
  if (says("height") || says("width")) {
    return fmt::format("{} {}", filter ? "filter" : "input", says("height") ? "height" : "width");
  }
  if (filter || says("channel")) {
    return filter ? "number of filters" : "number of channels";
  }
  return says("layer") || says("name") ? "name" : "";
}

}  // namespace

std::vector<std::string> topology_cells(std::string_view line) {
  constexpr std::string_view separators = ",;\t";
  const auto* separator = std::ranges::find_if(separators, [&](char candidate) {
    return std::ranges::count(line, candidate) >= fewest_topology_sizes;
  });
  const std::string_view between =
      separator != separators.end() ? std::string_view(separator, 1) : separators;
  constexpr std::string_view no_break_space = "\xC2\xA0";
  std::vector<std::string> cells(1);
  bool quoted = false;
  for (std::size_t at = 0; at < line.size(); ++at) {
    if (line[at] == '"' && !(quoted && line.substr(at).starts_with("\"\""))) {
      quoted = !quoted;
    } else if (!quoted && between.find(line[at]) != std::string_view::npos) {
      cells.emplace_back();
    } else if (line.substr(at).starts_with(no_break_space)) {
      cells.back() += ' ';
      ++at;
    } else {
      cells.back() += line[at];
      at += line[at] == '"' ? 1 : 0;
    }
  }
  if (cells.back().ends_with(',')) {  // tabs between cells, and SCALE-Sim's comma at the end
    cells.back().pop_back();
  }
  for (std::string& cell : cells) {
    cell = cell.starts_with('#') ? "" : std::string(trimmed(cell));
  }
  return cells;
}

bool is_topology_header(const std::vector<std::string>& cells) {
  return std::ranges::count_if(cells, starts_with_digit) < fewest_topology_sizes;
}

TopologyColumns topology_columns(const std::vector<std::string>& cells) {
  const std::vector<std::string> product = {"M", "N", "K"};
  const std::vector<std::string> convolution = {
      "input height",       "input width",       "filter height", "filter width",
      "number of channels", "number of filters", "stride"};
  const auto filled = cells.size() - static_cast<std::size_t>(std::ranges::count(cells, ""));
  if (filled < product.size()) {
    return {};
  }
  const bool header = is_topology_header(cells);
  TopologyColumns columns;
  for (std::size_t index = 0; header && index < cells.size(); ++index) {
    columns.emplace(column_for_heading(cells[index]), index);
  }
  columns.erase("");
  const auto headed = [&](const std::vector<std::string>& names) {
    return std::ranges::all_of(names, [&](const auto& name) { return columns.contains(name); });
  };
  const bool products = !headed(convolution) && filled <= convolution.size();
  const bool by_heading =
      headed(convolution) || (headed(product) && (products || columns.at("M") == 1));
  if (header && products && !by_heading) {
    return {};
  }
  const std::vector<std::string>& sizes =
      !headed(convolution) && (products || by_heading) ? product : convolution;
  for (const std::string& name : &sizes == &product ? convolution : product) {
    columns.erase(name);
  }
  if (!by_heading) {
    std::erase_if(columns, [&](const auto& column) { return column.second <= sizes.size(); });
    for (std::size_t index = 0; index < sizes.size(); ++index) {
      columns[sizes[index]] = index + 1;
    }
  }
  if (std::ranges::none_of(columns, [](const auto& column) { return column.second == 0; })) {
    columns.emplace("name", 0);
  }
  // SCALE-Sim's releases differ on what a cell after the sizes means, so it needs a heading.
  const std::size_t next = columns.at(sizes.back()) + 1;
  if (next >= cells.size() || cells[next].empty() || !header) {
    columns.emplace("unheaded", next);
  }
  return columns;
}

}  // namespace esesim
