#pragma once

#include "report/text_lines.hpp"

namespace esesim {

/// The text report's lines for `cost`, for any engine.
void add_cost_text(TextLines& lines, const Json& report);

}  // namespace esesim
