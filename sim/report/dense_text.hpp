#pragma once

#include "report/text_lines.hpp"

namespace esesim {

/// The hardware of a dense design, in a few words each.
std::vector<std::string> dense_design_items(const Json& config);
/// The text report's lines on the multipliers.
void add_dense_text(TextLines& lines, const Json& report);
/// Each layer's tile, cycles and place on the roofline.
std::string dense_layer_table(const Json& report);

}  // namespace esesim
