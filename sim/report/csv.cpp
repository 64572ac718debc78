#include "report/csv.hpp"

#include "support/json.hpp"
#include "support/text.hpp"

namespace esesim {

std::string csv_text(std::string_view text) {
  constexpr auto absent = std::string_view::npos;
  const bool formula = trimmed(text).find_first_of("=+-@") == 0 || text.find_first_of("\t\r") == 0;
  std::string field = formula ? "'" : "";
  // Spreadsheets in many countries also split at semicolons and tabs.
  if (text.find_first_of(",;\"\t\r\n") == absent) {
    return field.append(text);
  }
  for (const char letter : text) {
    field.append(letter == '"' ? 2 : 1, letter);
  }
  return '"' + field + '"';
}

std::string csv_value(const Json& value) {
  if (value.is_null()) {
    return {};
  }
  return value.is_string() ? csv_text(value.get_ref<const std::string&>()) : value.dump();
}

}  // namespace esesim
