#include "report/junit.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "support/json.hpp"
#include "support/text.hpp"

namespace esesim {
namespace {

/// XML 1.0 has no way to write control characters, U+FFFE, U+FFFF or bytes that are not UTF-8.
std::string xml_text(const std::string& text) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 7> escapes = {
      {{"&", "&amp;"},
       {"<", "&lt;"},
       {">", "&gt;"},
       {"\"", "&quot;"},
       {"\n", "\n"},
       {"\uFFFE", "\uFFFD"},
       {"\uFFFF", "\uFFFD"}}};
  const std::string valid = Json::parse(json_text(text));
  std::string xml;
  for (std::string_view rest = valid; !rest.empty();) {
    const auto* escape = std::ranges::find_if(
        escapes, [&](const auto& candidate) { return rest.starts_with(candidate.first); });
    const bool plain = escape == escapes.end();
    xml += plain ? printable(rest.substr(0, 1)) : std::string(escape->second);
    rest.remove_prefix(plain ? 1 : escape->first.size());
  }
  return xml;
}

std::string junit_case_body(const JunitCase& test) {
  if (test.result == JunitCase::Result::passed) {
    return fmt::format("<system-out>{}</system-out>", xml_text(test.details));
  }
  return fmt::format("<{0} message=\"{1}\">{2}</{0}>",
                     test.result == JunitCase::Result::failure ? "failure" : "error",
                     xml_text(test.message), xml_text(test.details));
}

}  // namespace

std::string junit_xml(const std::string& suite, const std::vector<JunitCase>& cases) {
  std::string body;
  double seconds = 0;
  for (const JunitCase& test : cases) {
    body += fmt::format(
        "    <testcase classname=\"{}\" name=\"{}\" time=\"{:.3f}\">\n      {}\n    </testcase>\n",
        xml_text(suite), xml_text(test.name), test.seconds, junit_case_body(test));
    seconds += test.seconds;
  }
  return fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
      "  <testsuite name=\"{}\" tests=\"{}\" failures=\"{}\" errors=\"{}\" time=\"{:.3f}\">\n"
      "{}  </testsuite>\n</testsuites>\n",
      xml_text(suite), cases.size(),
      std::ranges::count(cases, JunitCase::Result::failure, &JunitCase::result),
      std::ranges::count(cases, JunitCase::Result::error, &JunitCase::result), seconds, body);
}

}  // namespace esesim
