#pragma once

#include <string>
#include <string_view>

#include "support/json_fwd.hpp"

/// Keeping users' text as text in the files that studies write.
namespace esesim {

/// Text as one field of a CSV file (RFC 4180). Text that a spreadsheet would take for a formula
/// gets an apostrophe in front.
std::string csv_text(std::string_view text);
/// A JSON scalar as one field. Null is empty, and numbers keep every digit.
std::string csv_value(const Json& value);

/// Text for an XML element, or for an attribute in double quotes. XML 1.0 has no way to write
/// control characters, U+FFFE, U+FFFF or bytes that are not UTF-8, so those are replaced.
std::string xml_text(const std::string& text);

}  // namespace esesim
