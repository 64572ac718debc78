#include "workload/readers.hpp"

#include <algorithm>
#include <set>

#include "common/types.hpp"
#include "support/line_reader.hpp"
#include "support/text.hpp"
#include "workload/topology/topology_columns.hpp"

namespace esesim {
namespace {

/// One line of the table. Its cells are asked for by the names of their columns.
struct TopologyRow {
  TopologyColumns columns;
  const std::vector<std::string>& cells;

  /// Empty if the file has no such column.
  [[nodiscard]] std::string text(const std::string& column) const {
    const auto found = columns.find(column);
    const bool present = found != columns.end() && found->second < cells.size();
    return present && is_filled_cell(cells[found->second]) ? cells[found->second] : "";
  }
  /// A setting along a row of the map, which is that along a column unless it has its own cell.
  [[nodiscard]] std::string across(const std::string& column) const {
    return text("column " + column).empty() ? column : "column " + column;
  }

  /// The cell is required if `otherwise` is 0.
  [[nodiscard]] std::size_t size(const std::string& column, std::size_t otherwise = 0) const {
    const std::string cell = text(column);
    if (cell.empty() && otherwise > 0) {
      return otherwise;
    }
    if (cell.empty()) {
      refuse("{} has no {}", excerpt(text("name")), column);
    }
    if (std::isalpha(static_cast<unsigned char>(cell[0])) != 0) {
      refuse("the {} of {} is '{}': sizes must be numbers, not letters", column,
             excerpt(text("name")), excerpt(cell));
    }
    return cell_count(cell, column, 1, max_matrix_side);
  }

  /// A row with no sizes is a title, and a spreadsheet's total is no layer.
  [[nodiscard]] bool is_layer() const {
    const std::string name = text("name");
    if (cells.size() == 1 && !is_topology_text(split(name, ' '))) {
      refuse("the cells of '{}' must lie between commas", excerpt(name));
    }
    return lower_case(name) != "total" && std::ranges::any_of(columns, [&](const auto& column) {
             return column.first != "name" && column.first != "unheaded" &&
                    !text(column.first).empty();
           });
  }
};

struct TopologyLayer {
  SlidingWindow window = {};
  Matrix matrix = {};      ///< with its rows, and its density or pattern
  std::size_t copies = 1;  ///< a batch repeats a convolution, as that many layers of their own
};

/// M x K by K x N: N filters of 1 x 1 over M pixels of K channels.
TopologyLayer topology_product(std::size_t m, std::size_t n, std::size_t k) {
  return {{.input = {k, 1, m}, .columns = {.outputs = m}}, {.name = "", .rows = n}};
}

/// The first column that makes a row more than a plain sliding window, if there is one.
std::optional<std::string> first_refinement(const TopologyRow& row) {
  for (const std::string column : {"groups", "dilation", "column dilation", "column stride"}) {
    if (row.size(column, 1) != 1) {
      return column;
    }
  }
  for (const std::string column : {"padding", "column padding"}) {
    const std::string cell = lower_case(row.text(column));
    if (!cell.empty() && cell != "0" && cell != "valid") {
      return column;
    }
  }
  return std::nullopt;
}

/// Sets a window's padding, and returns the number of windows. With no padding given the last may
/// hang over the edge, as in SCALE-Sim; with any, they are counted as the frameworks count them.
std::size_t slide_topology_window(WindowAxis& window, std::size_t size,
                                  const std::string& padding) {
  if (lower_case(padding) == "same") {
    window.pad_to_same(size);
  } else if (!padding.empty() && lower_case(padding) != "valid") {
    window.pad_before = static_cast<std::size_t>(parse_integer(
        "padding, unless it is same or valid,", excerpt(padding), 0, max_matrix_side));
    window.pad_after = window.pad_before;
  }
  if (!padding.empty()) {
    return window.count_windows(size, false);
  }
  if (window.span() > size) {
    refuse("a filter of {} does not fit an input of {}", window.span(), size);
  }
  const std::size_t strides = ceil_div(size - window.span(), window.stride);
  window.pad_after = strides * window.stride + window.span() - size;
  return strides + 1;
}

TopologyLayer topology_convolution(const TopologyRow& row, std::size_t batch) {
  TopologyLayer read{.copies = batch};
  SlidingWindow& window = read.window;
  window.input.height = row.size("input height");
  window.input.width = row.size("input width");
  window.rows.kernel = row.size("filter height");
  window.columns.kernel = row.size("filter width");
  window.input.channels = row.size("number of channels");
  std::size_t filters = row.size("number of filters");
  window.rows.stride = row.columns.contains("stride") ? row.size("stride") : 1;
  window.columns.stride = row.size("column stride", window.rows.stride);
  window.rows.dilation = row.size("dilation", 1);
  window.columns.dilation = row.size(row.across("dilation"), 1);
  // This is SCALE-Sim's own way to write M, N, K as a convolution.
  if (window.input.channels == 1 && window.rows.kernel == 1 && window.rows.stride == 1 &&
      window.columns.kernel == window.input.width && !first_refinement(row)) {
    return topology_product(window.input.height * batch, filters, window.columns.kernel);
  }
  window.groups = row.size("groups", 1);
  if (row.text("groups").empty() && row.text("name").find("DP") != std::string::npos) {
    window.groups = window.input.channels;
    filters *= window.groups;
  }
  if (window.input.channels % window.groups != 0 || filters % window.groups != 0) {
    refuse("the {} groups of {} must divide its {} channels and its {} filters", window.groups,
           excerpt(row.text("name")), window.input.channels, filters);
  }
  read.matrix.rows = filters;
  window.rows.outputs =
      slide_topology_window(window.rows, window.input.height, row.text("padding"));
  window.columns.outputs =
      slide_topology_window(window.columns, window.input.width, row.text(row.across("padding")));
  return read;
}

/// A share such as 0.25, or 0,25, or 25%.
double read_topology_density(std::string cell) {
  std::ranges::replace(cell, ',', '.');
  const double density =
      cell.ends_with('%')
          ? parse_real("density in percent", cell.substr(0, cell.size() - 1), 0, 100) / 100
          : parse_real("density", cell, 0, 1);
  if (density == 0) {
    refuse("density must be above 0");
  }
  return density;
}

void read_topology_sparsity(const std::string& ratio, Matrix& matrix) {
  const std::vector<std::string> parts = split(excerpt(ratio), ':');
  if (parts.size() != 2) {
    refuse("sparsity must be N:M, for N non-zeros in every M, not '{}'", excerpt(ratio));
  }
  const std::int64_t m = parse_integer("the M of N:M", parts[1], 1, 1024);
  const std::int64_t n = parse_integer("the N of N:M", parts[0], 1, m);
  if (n < m) {
    matrix.n_of_m.emplace(n, m);
  }
}

/// The layers of a topology do not chain, so each has an input and an output of its own.
void add_topology_layer(const std::string& name, TopologyLayer layer, WorkloadBuilder& builder) {
  Graph& graph = builder.graph;
  const MapShape& shape = layer.window.input;
  const View input = builder.add_input({name + ".input", shape}, map_axes(shape));
  layer.matrix.name = name;
  layer.matrix.columns = layer.window.fan_in();
  const View output = graph.add({.op = Op::convolution,
                                 .inputs = {input},
                                 .matrix = graph.add_matrix(layer.matrix),
                                 .window = layer.window},
                                {name});
  builder.add_output(name, output, map_axes(graph.tensor_of(output).shape));
}

void add_topology_row(const TopologyRow& row, std::set<std::string>& names,
                      WorkloadBuilder& builder) {
  const std::size_t batch = row.size("batch size", 1);
  TopologyLayer read;
  if (row.columns.contains("M")) {
    if (const std::optional<std::string> column = first_refinement(row)) {
      refuse("{} is a matrix product, which has no {}", excerpt(row.text("name")), *column);
    }
    const std::size_t m = row.size("M");
    const std::size_t n = row.size("N");
    read = topology_product(m * batch, n, row.size("K"));
  } else {
    read = topology_convolution(row, batch);
  }
  const std::string spare = row.text("unheaded");
  if (!spare.empty() && spare.find_first_not_of("0123456789") == std::string::npos) {
    refuse("'{}' follows the sizes; head its column 'Stride width' or 'Batch size'",
           excerpt(spare));
  }
  const bool spare_ratio = spare.find(':') != std::string::npos;
  if (const std::string ratio = spare_ratio ? spare : row.text("sparsity"); !ratio.empty()) {
    read_topology_sparsity(ratio, read.matrix);
  }
  if (const std::string density = row.text("density"); !density.empty()) {
    const double share = read_topology_density(excerpt(density));
    if (share < 1 && read.matrix.n_of_m) {
      refuse("{} has both a sparsity and a density", excerpt(row.text("name")));
    }
    read.matrix.density = read.matrix.n_of_m ? std::nullopt : std::optional(share);
  }
  const std::string stem = row.text("name").empty() ? "layer" : row.text("name");
  std::size_t suffix = 1;
  for (std::size_t copy = 0; copy < read.copies; ++copy) {
    std::string name = stem;
    while (!names.insert(name).second) {
      name = fmt::format("{}#{}", stem, ++suffix);
    }
    add_topology_layer(name, read, builder);
  }
}

/// A quoted cell may hold line breaks.
std::string whole_topology_row(std::string_view first, LineReader& lines) {
  const auto toggles = [](std::string_view line) { return std::ranges::count(line, '"') % 2 == 1; };
  std::string row(first);
  for (bool quoted = toggles(first); quoted;) {
    const auto line = lines.next();
    if (!line) {
      refuse("a quotation mark in '{}' is never closed", excerpt(row));
    }
    row.append(" ").append(*line);
    quoted = !toggles(*line);
  }
  return row;
}

/// The header of a file, once its first layer is reached. `above` is the last line that may be one
/// although it does not look so: one with unknown headings, or one that is written as a comment.
std::vector<std::string> late_topology_header(const std::vector<std::string>& above,
                                              const std::vector<std::string>& first_row) {
  if (filled_cells(above) >= filled_cells(first_row)) {
    return above;
  }
  const std::string& name = first_row[0];
  if (starts_as_number(name) && name.find_first_not_of("0123456789+-.,eE") == std::string::npos) {
    refuse(
        "a table of numbers alone may be a matrix or a list of layers; save a matrix as .npy or "
        ".mtx, or give the layers a header such as 'Layer, M, N, K'");
  }
  return {};
}

Workload parse_topology(LineReader& lines) {
  WorkloadBuilder builder;
  builder.graph.of_maps = true;
  std::set<std::string> names;
  TopologyColumns columns;
  std::vector<std::string> header;
  std::vector<std::string> above;
  while (const auto line = lines.next_filled("")) {
    const bool at_top = header.empty() && names.empty();
    if (const std::string_view text = trimmed(*line); text.starts_with('#')) {
      if (at_top && is_topology_header(topology_cells(text.substr(1)))) {
        above = topology_cells(text.substr(1));
      }
      continue;
    }
    const std::vector<std::string> cells = topology_cells(whole_topology_row(*line, lines));
    if (at_top && is_topology_text(cells) && !is_topology_header(cells)) {
      above = filled_cells(cells) > 0 ? cells : above;
      continue;
    }
    if (at_top) {
      header = is_topology_header(cells) ? cells : late_topology_header(above, cells);
      columns = header.empty() ? TopologyColumns() : headed_columns(header);
    }
    if (const TopologyRow row{row_columns(columns, cells), cells};
        cells != header && row.is_layer()) {
      add_topology_row(row, names, builder);
    }
  }
  if (names.empty()) {
    refuse(
        "there are no layers; a topology's rows are 'name, input height, input width, filter "
        "height, filter width, channels, filters, stride' or 'name, M, N, K'");
  }
  return builder.finish();
}

}  // namespace

Workload read_topology(const Path& path) {
  constexpr std::uint64_t max_bytes = std::uint64_t{4} << 20U;
  LineReader lines(path, {.file_bytes = max_bytes});
  return lines.with_place([&] { return parse_topology(lines); });
}

}  // namespace esesim
