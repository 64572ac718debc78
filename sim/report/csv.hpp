#pragma once

#include <string>
#include <string_view>

#include "support/json_fwd.hpp"

namespace esesim {

/// Text as one field of a CSV file (RFC 4180). Text that a spreadsheet would take for a formula
/// gets an apostrophe in front.
std::string csv_text(std::string_view text);
/// A JSON scalar as one field. Null is empty, and numbers keep every digit.
std::string csv_value(const Json& value);

}  // namespace esesim
