#include "workload/cnn/topology.hpp"

#include <set>

#include "common/types.hpp"
#include "support/line_reader.hpp"
#include "support/text.hpp"
#include "workload/cnn/topology_columns.hpp"

namespace esesim {
namespace {

class TopologyRow {
 public:
  TopologyRow(const TopologyColumns& columns, const std::vector<std::string>& cells)
      : columns_(columns), cells_(cells) {}

  /// Empty if the file has no such column.
  [[nodiscard]] std::string text(const std::string& column) const {
    const auto found = columns_.find(column);
    return found != columns_.end() && found->second < cells_.size() ? cells_[found->second] : "";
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
    return static_cast<std::size_t>(parse_integer(column, excerpt(cell), 1, most_matrix_side));
  }

  /// A row with no sizes is a title, and a spreadsheet's total is no layer.
  [[nodiscard]] bool is_layer() const {
    const std::string name = text("name");
    if (cells_.size() == 1 && !is_topology_header(split(name, ' '))) {
      refuse("the cells of '{}' must lie between commas", excerpt(name));
    }
    return lower_case(name) != "total" && std::ranges::any_of(columns_, [&](const auto& column) {
             return column.first != "name" && column.first != "unheaded" &&
                    !text(column.first).empty();
           });
  }

 private:
  const TopologyColumns& columns_;
  const std::vector<std::string>& cells_;
};

struct TopologyLayer {
  CnnLayer layer;
  MapShape input;
  MapShape output;
  std::size_t copies = 1;
};

/// M x K by K x N: N filters of 1 x 1 over M pixels of K channels.
TopologyLayer topology_product(std::size_t m, std::size_t n, std::size_t k) {
  return {{}, {k, 1, m}, {n, 1, m}};
}

/// The last window may hang over the edge. Returns the number of windows.
std::size_t slide_topology_window(WindowAxis& window, std::size_t size, std::size_t kernel,
                                  std::size_t stride) {
  if (kernel > size) {
    refuse("a filter of {} does not fit an input of {}", kernel, size);
  }
  const std::size_t strides = ceil_div(size - kernel, stride);
  window = {.kernel = kernel, .stride = stride, .pad_after = strides * stride + kernel - size};
  return strides + 1;
}

TopologyLayer topology_convolution(const TopologyRow& row, std::size_t batch) {
  TopologyLayer read{.layer = {}, .input = {}, .output = {}, .copies = batch};
  CnnLayer& layer = read.layer;
  read.input.height = row.size("input height");
  read.input.width = row.size("input width");
  const std::size_t filter_height = row.size("filter height");
  const std::size_t filter_width = row.size("filter width");
  read.input.channels = row.size("number of channels");
  const std::size_t filters = row.size("number of filters");
  const std::size_t stride = row.size("stride");
  if (read.input.channels == 1 && filter_height == 1 && filter_width == read.input.width &&
      stride == 1) {  // SCALE-Sim's own way to write M, N, K as a convolution
    return topology_product(read.input.height * batch, filters, filter_width);
  }
  layer.groups = row.text("name").find("DP") != std::string::npos ? read.input.channels : 1;
  read.output = {filters * layer.groups,
                 slide_topology_window(layer.rows, read.input.height, filter_height, stride),
                 slide_topology_window(layer.columns, read.input.width, filter_width,
                                       row.size("column stride", stride))};
  return read;
}

void read_topology_sparsity(const std::string& ratio, CnnLayer& layer) {
  const std::vector<std::string> parts = split(excerpt(ratio), ':');
  if (parts.size() != 2) {
    refuse("sparsity must be N:M, for N non-zeros in every M, not '{}'", excerpt(ratio));
  }
  const std::int64_t m = parse_integer("the M of N:M", parts[1], 1, 1024);
  const std::int64_t n = parse_integer("the N of N:M", parts[0], 1, m);
  if (n < m) {
    layer.n_of_m.emplace(n, m);
  }
}

void add_topology_row(const TopologyRow& row, bool product, std::set<std::string>& names,
                      Cnn& cnn) {
  const std::size_t batch = row.size("batch size", 1);
  TopologyLayer read;
  if (product) {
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
    read_topology_sparsity(ratio, read.layer);
  }
  const std::string stem = row.text("name").empty() ? "layer" : row.text("name");
  std::size_t suffix = 1;
  for (std::size_t copy = 0; copy < read.copies; ++copy) {
    std::string name = stem;
    while (!names.insert(name).second) {
      name = fmt::format("{}#{}", stem, ++suffix);
    }
    const auto port = [&](const std::string& label, std::size_t map) {
      const MapShape& shape = cnn.maps[map];
      return CnnPort{label, map, {shape.channels, shape.height, shape.width}};
    };
    read.layer.name = name;
    read.layer.inputs = {cnn.append_map(read.input)};
    cnn.inputs.push_back(port(name + ".input", read.layer.inputs[0]));
    cnn.outputs.push_back(port(name, cnn.append_layer(read.layer, read.output)));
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

Cnn parse_topology(LineReader& lines) {
  Cnn cnn;
  std::set<std::string> names;
  TopologyColumns columns;
  std::vector<std::string> header;
  while (const auto line = lines.next_filled("#")) {
    const std::vector<std::string> cells = topology_cells(whole_topology_row(*line, lines));
    if (columns.empty()) {
      columns = topology_columns(cells);
      header = is_topology_header(cells) ? cells : header;
    }
    if (const TopologyRow row(columns, cells); cells != header && row.is_layer()) {
      add_topology_row(row, columns.contains("M"), names, cnn);
    }
  }
  if (cnn.layers.empty()) {
    refuse(
        "there are no layers; a topology's rows are 'name, input height, input width, filter "
        "height, filter width, channels, filters, stride' or 'name, M, N, K'");
  }
  return cnn;
}

}  // namespace

Workload read_topology(const Path& path) {
  constexpr std::uint64_t most_bytes = std::uint64_t{4} << 20U;
  LineReader lines(path, {.file_bytes = most_bytes});
  Workload workload;
  workload.cnn = lines.with_place([&] { return parse_topology(lines); });
  return workload;
}

}  // namespace esesim
