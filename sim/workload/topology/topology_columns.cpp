#include "workload/topology/topology_columns.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <span>
#include <utility>

#include "support/error.hpp"
#include "support/line_reader.hpp"
#include "support/text.hpp"
#include "support/transformed.hpp"

namespace esesim {
namespace {

using TextPair = std::pair<std::string_view, std::string_view>;

/// One spelling for many: "IFMAP Height (px)" and "input_h" are both "inh".
std::string heading_key(std::string_view heading) {
  constexpr auto shortenings = std::to_array<TextPair>({{"numberof", ""},
                                                        {"number", ""},
                                                        {"num", ""},
                                                        {"ifmap", "in"},
                                                        {"ifm", "in"},
                                                        {"input", "in"},
                                                        {"ofmap", "out"},
                                                        {"ofm", "out"},
                                                        {"output", "out"},
                                                        {"height", "h"},
                                                        {"width", "w"},
                                                        {"channels", "c"},
                                                        {"channel", "c"},
                                                        {"strides", "stride"},
                                                        {"padding", "pad"},
                                                        {"dilations", "dilation"}});
  std::string key = lower_case(heading.substr(0, heading.find_first_of("([")));
  std::erase_if(key,
                [](unsigned char letter) { return letter < 128 && std::isalnum(letter) == 0; });
  for (const auto& [word, shortened] : shortenings) {
    if (const std::size_t at = key.find(word); at != std::string::npos) {
      key.replace(at, word.size(), shortened);
    }
  }
  return key;
}

/// The column that a heading stands for, under the name that messages give it. It is empty for
/// notes and results, which say nothing of a layer's work, and nothing if the heading is not known.
std::optional<std::string> column_for_heading(std::string_view heading) {
  // H, W, C, R and S are cuDNN's letters. What M, N and K mean depends on the other headings.
  constexpr auto keys_by_column = std::to_array<TextPair>({
      {"name", "name layer layers layername"},
      {"M", "m"},
      {"N", "n"},
      {"K", "k"},
      {"input height", "h inh ih hin"},
      {"input width", "w inw iw win"},
      {"input size", "insize"},
      {"filter height", "r filterh kernelh fh kh"},
      {"filter width", "s filterw kernelw fw kw"},
      {"filter size", "filtersize kernelsize kernel ksize"},
      {"number of channels", "c inc ic cin"},
      {"number of filters", "filter filters kernels"},
      {"output channels", "outc oc cout"},
      {"stride", "stride strideh hstride rowstride sh"},
      {"column stride", "stridew wstride columnstride colstride sw"},
      {"padding", "pad pads padh ph"},
      {"column padding", "padw pw"},
      {"dilation", "dilation dilationrate dilationh dh"},
      {"column dilation", "dilationw dw"},
      {"groups", "g group groups"},
      {"batch size", "batch batchsize"},
      {"sparsity", "sparsity sparsityratio weightsparsity"},
      {"density", "density weightdensity"},
      {"",
       "outh outw oh ow hout wout eh ew e2 outsize outshape mac macs ops flops params "
       "parameters weights cycles id index no description"},
  });
  const std::string key = heading_key(heading);
  for (const auto& [column, keys] : keys_by_column) {
    if (std::ranges::count(split(keys, ' '), key) > 0) {
      return std::string(column);
    }
  }
  const bool spare = heading.starts_with('#') || key.starts_with("note") ||
                     key.starts_with("comment") || key.starts_with("remark");
  return spare ? std::optional<std::string>("") : std::nullopt;
}

constexpr std::ptrdiff_t min_topology_sizes = 3;

using ColumnNames = std::span<const std::string_view>;

/// Both are in SCALE-Sim's order, which starts after the name.
constexpr auto product_sizes = std::to_array<std::string_view>({"M", "N", "K"});
constexpr auto convolution_sizes =
    std::to_array<std::string_view>({"input height", "input width", "filter height", "filter width",
                                     "number of channels", "number of filters", "stride"});

bool has_all_columns(const TopologyColumns& columns, ColumnNames names) {
  return std::ranges::all_of(names, [&](auto name) { return columns.contains(name); });
}

TopologyColumns without_columns(TopologyColumns columns, ColumnNames names) {
  for (const std::string_view name : names) {
    columns.erase(std::string(name));
  }
  return columns;
}

/// Puts `sizes` in the columns after the name. "unheaded" is the first column beyond those known.
TopologyColumns in_order(TopologyColumns columns, ColumnNames sizes) {
  for (std::size_t index = 0; index < sizes.size(); ++index) {
    columns[std::string(sizes[index])] = index + 1;
  }
  columns.emplace("name", 0);
  columns["unheaded"] = sizes.size() + 1;
  return columns;
}

/// Fills in the sizes of a convolution that other headings stand for, and refuses if one is
/// missing.
void complete_convolution(TopologyColumns& columns, const std::vector<std::string>& header) {
  const auto stand_in = [&](const std::string& given, const std::string& meant) {
    if (columns.contains(given)) {
      columns.emplace(meant, columns.at(given));
    }
  };
  stand_in("input size", "input height");
  stand_in("input size", "input width");
  stand_in("filter size", "filter height");
  stand_in("filter size", "filter width");
  stand_in("output channels", "number of filters");
  if (!has_all_columns(columns, product_sizes)) {
    for (const auto& [letter, meant] : std::map<std::string, std::string>{
             {"K", "number of filters"}, {"M", "number of filters"}, {"N", "batch size"}}) {
      if (columns.contains(letter) && !columns.emplace(meant, columns.at(letter)).second) {
        refuse("the headings '{}' and '{}' both give the {}", excerpt(header[columns.at(meant)]),
               letter, meant);
      }
      columns.erase(letter);
    }
  }
  for (const std::string_view size : convolution_sizes) {
    if (size != "stride" && !columns.contains(size)) {
      refuse("no heading gives the {}", size);
    }
  }
}

}  // namespace

std::vector<std::string> topology_cells(std::string_view line) {
  constexpr std::string_view separators = ",;\t";
  const auto* separator = std::ranges::find_if(separators, [&](char candidate) {
    return std::ranges::count(line, candidate) >= min_topology_sizes;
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
  return transformed(cells, [](const std::string& cell) { return std::string(trimmed(cell)); });
}

bool starts_as_number(const std::string& cell) {
  const std::size_t first = cell.find_first_not_of("+-.");
  return first != std::string::npos && std::isdigit(static_cast<unsigned char>(cell[first])) != 0;
}

bool is_filled_cell(const std::string& cell) {
  // A spreadsheet's errors, such as #DIV/0! and #NAME?, look like comments but stand for values.
  const bool error = cell == "#N/A" || (cell.find(' ') == std::string::npos &&
                                        (cell.ends_with('!') || cell.ends_with('?')));
  return !cell.empty() && (cell[0] != '#' || error);
}

bool is_topology_text(const std::vector<std::string>& cells) {
  return std::ranges::count_if(cells, starts_as_number) < min_topology_sizes;
}

bool is_topology_header(const std::vector<std::string>& cells) {
  const auto names_a_size = [](const std::string& cell) {
    const std::string column = column_for_heading(cell).value_or("");
    return !column.empty() && column != "name";
  };
  return is_topology_text(cells) && std::ranges::count_if(cells, names_a_size) >= 2;
}

std::size_t filled_cells(const std::vector<std::string>& cells) {
  return static_cast<std::size_t>(std::ranges::count_if(cells, is_filled_cell));
}

TopologyColumns headed_columns(const std::vector<std::string>& header) {
  TopologyColumns columns;
  for (std::size_t index = 0; index < header.size(); ++index) {
    if (header[index].empty()) {
      if (!columns.empty()) {
        columns.emplace("unheaded", index);
      }
      continue;
    }
    const std::optional<std::string> column = column_for_heading(header[index]);
    // The first column names the layers. Those beyond a gap are a spreadsheet's side table.
    if (!column && index > 0 && !columns.contains("unheaded")) {
      refuse("the heading '{}' is not known; put # in front of it to have its column passed over",
             excerpt(header[index]));
    }
    if (column && !column->empty() && !columns.emplace(*column, index).second) {
      refuse("the headings '{}' and '{}' both give the {}", excerpt(header[columns.at(*column)]),
             excerpt(header[index]), *column);
    }
  }
  columns.emplace("unheaded", header.size());
  if (std::ranges::none_of(columns, [](const auto& column) { return column.second == 0; })) {
    columns.emplace("name", 0);
  }
  const auto is_headed = [&](std::string_view size) { return columns.contains(size); };
  if (!has_all_columns(columns, product_sizes) ||
      std::ranges::any_of(convolution_sizes, is_headed)) {
    complete_convolution(columns, header);
  }
  return columns;
}

TopologyColumns row_columns(const TopologyColumns& headed, const std::vector<std::string>& cells) {
  if (headed.empty()) {
    return filled_cells(cells) > convolution_sizes.size() ? in_order({}, convolution_sizes)
                                                          : in_order({}, product_sizes);
  }
  const auto has_size = [&](std::size_t index) {
    return index < cells.size() && is_filled_cell(cells[index]) &&
           cells[index].find(':') == std::string::npos;
  };
  const auto gives = [&](std::string_view size) {
    const auto found = headed.find(size);
    return found != headed.end() && has_size(found->second);
  };
  if (has_all_columns(headed, product_sizes)) {
    const bool convolves = std::ranges::any_of(convolution_sizes, gives);
    return convolves ? without_columns(headed, product_sizes)
                     : without_columns(headed, convolution_sizes);
  }
  // Under SCALE-Sim's own header for convolutions, a row of three sizes is M, N and K.
  bool short_row = true;
  for (std::size_t index = 0; index < convolution_sizes.size(); ++index) {
    const auto found = headed.find(convolution_sizes.at(index));
    short_row &= found != headed.end() && found->second == index + 1 &&
                 has_size(index + 1) == (index < product_sizes.size());
  }
  return short_row ? in_order(without_columns(headed, convolution_sizes), product_sizes) : headed;
}

}  // namespace esesim
