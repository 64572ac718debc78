#pragma once

#include "report/text_lines.hpp"

namespace esesim {

/// The sparse engine's shape, in a few words each.
std::vector<std::string> sparse_design_items(const Json& config);
/// Its lines of the text report.
void add_sparse_text(TextLines& lines, const Json& report);

}  // namespace esesim
