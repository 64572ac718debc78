#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace esesim {

/// The column that a heading of a topology file stands for, under the name that messages give it.
/// It is empty for notes and results, which say nothing of a layer's work, and nothing if the
/// heading is not known.
std::optional<std::string> column_for_heading(std::string_view heading);

}  // namespace esesim
