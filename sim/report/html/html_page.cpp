#include "report/html/html_page.hpp"

#include <fmt/core.h>

#include "support/embedded.hpp"
#include "support/json.hpp"
#include "support/text.hpp"
#include "support/version.hpp"

namespace esesim {
namespace {

std::string_view web_file(const std::string& name) {
  return embedded_text("sim/report/web/" + name).value_or("");
}

}  // namespace

std::string html_page(const Json& data, const std::vector<std::string>& scripts,
                      std::string_view engine_script) {
  // Within a script element, only a `<` can start markup.
  const std::string json =
      join(split(data.dump(-1, ' ', false, Json::error_handler_t::replace), '<'), "\\u003c");
  std::string code =
      fmt::format("{}\n{}\n{}", web_file("page.js"), web_file("charts.js"), web_file("print.js"));
  for (const std::string& script : scripts) {
    code += fmt::format("\n{}", web_file(script));
  }
  code += embedded_text(engine_script).value_or("");
  return fmt::format(fmt::runtime(web_file("page.html")), fmt::arg("version", version()),
                     fmt::arg("style", web_file("page.css")), fmt::arg("data", json),
                     fmt::arg("library", embedded_text("chart.js").value_or("")),
                     fmt::arg("code", code));
}

}  // namespace esesim
