#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

/// The table that a topology file holds.
namespace esesim {

/// A line's cells, trimmed and unquoted. They lie between commas, semicolons or tabs.
std::vector<std::string> topology_cells(std::string_view line);

/// Where each column is, under the name that messages give it.
using TopologyColumns = std::map<std::string, std::size_t>;

bool is_topology_header(const std::vector<std::string>& cells);
/// From a header, by its headings or else by SCALE-Sim's order, or from a first row of numbers.
/// Empty for a title.
TopologyColumns topology_columns(const std::vector<std::string>& cells);

}  // namespace esesim
