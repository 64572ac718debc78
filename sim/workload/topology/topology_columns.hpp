#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

/// Finds the cells and the columns of the table that a topology file holds.
namespace esesim {

/// A line's cells, trimmed and unquoted. They lie between commas, semicolons or tabs.
std::vector<std::string> topology_cells(std::string_view line);

/// Where each column is, under the name that messages give it.
using TopologyColumns = std::map<std::string, std::size_t, std::less<>>;

bool starts_as_number(const std::string& cell);
/// Whether a line has too few numbers to be a layer, as a header or a title has.
bool is_topology_text(const std::vector<std::string>& cells);
/// Whether such a line has at least two known headings of sizes.
bool is_topology_header(const std::vector<std::string>& cells);
/// Whether a cell is neither empty nor a comment.
bool is_filled_cell(const std::string& cell);
std::size_t filled_cells(const std::vector<std::string>& cells);

/// Refuses a heading that is not known or is there twice, and a header that lacks a size.
TopologyColumns headed_columns(const std::vector<std::string>& header);
/// The columns of one row. They have "M" if it is a matrix product, and "input height" if it is a
/// convolution. With no `headed` ones, they are in SCALE-Sim's order.
TopologyColumns row_columns(const TopologyColumns& headed, const std::vector<std::string>& cells);

}  // namespace esesim
