#include "study/escapes.hpp"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

#include "support/json.hpp"
#include "support/text.hpp"

namespace esesim {

std::string csv_text(std::string_view text) {
  const bool formula = trimmed(text).find_first_of("=+-@") == 0 || text.find_first_of("\t\r") == 0;
  std::string field = (formula ? "'" : "") + std::string(text);
  // Spreadsheets in many countries also split at semicolons and tabs.
  if (field.find_first_of(",;\"\t\r\n") == std::string::npos) {
    return field;
  }
  return '"' + boost::replace_all_copy(field, "\"", "\"\"") + '"';
}

std::string csv_value(const Json& value) {
  if (value.is_null()) {
    return {};
  }
  return value.is_string() ? csv_text(value.get_ref<const std::string&>()) : value.dump();
}

std::string xml_text(const std::string& text) {
  const std::string utf8 = Json::parse(json_text(text));  // which replaces any other bytes
  std::vector<std::string> lines = split(utf8, '\n');
  std::ranges::transform(lines, lines.begin(), printable);
  std::string xml = join(lines, "\n");
  for (const auto& [from, to] : {std::pair<const char*, const char*>("&", "&amp;"),
                                 {"<", "&lt;"},
                                 {">", "&gt;"},
                                 {"\"", "&quot;"},
                                 {"\uFFFE", "\uFFFD"},
                                 {"\uFFFF", "\uFFFD"}}) {
    boost::replace_all(xml, from, to);
  }
  return xml;
}

}  // namespace esesim
