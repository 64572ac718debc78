#include "report/html/sweep_html.hpp"

#include "report/html/html_page.hpp"
#include "support/json.hpp"

namespace esesim {
namespace {

/// The parts of a point's report that the page draws.
Json drawn_parts(const Json& report) {
  if (report.is_null()) {
    return nullptr;
  }
  Json parts = Json::object();
  for (const char* key : {"cycles", "latency_us", "gops", "utilisation", "stalls", "time_percent",
                          "bottleneck", "cost", "check"}) {
    if (report.contains(key)) {
      parts[key] = report[key];
    }
  }
  return parts;
}

}  // namespace

std::string sweep_html(const Json& sweep) {
  Json data = {{"points", Json::array()}};
  for (const char* key : {"design", "workload", "notes", "axes"}) {
    data[key] = sweep.at(key);
  }
  for (const Json& point : sweep.at("points")) {
    data["points"].push_back({{"values", point.at("values")},
                              {"status", point.at("status")},
                              {"pareto", point.value("pareto", false)},
                              {"report", drawn_parts(point.at("report"))}});
  }
  return html_page(data,
                   {"sweep_grid.js", "sweep_charts.js", "heat_map.js", "pareto.js", "sweep.js"});
}

}  // namespace esesim
