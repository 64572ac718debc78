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
  for (const char* key : {"latency_us", "rate", "gops", "utilisation", "stalls", "time_percent",
                          "bottleneck", "cost", "check"}) {
    if (report.contains(key)) {
      parts[key] = report[key];
    }
  }
  parts["workload"]["synthetic_weights"] = report.at("workload").at("synthetic_weights");
  return parts;
}

}  // namespace

std::string sweep_html(const Json& sweep) {
  Json data = {{"points", Json::array()}};
  for (const char* key : {"design", "workload", "notes", "axes", "settings", "input", "calibration",
                          "timing_only", "time_figure", "seed_axis", "fronts"}) {
    data[key] = sweep.at(key);
  }
  for (const Json& point : sweep.at("points")) {
    Json& drawn = data["points"].emplace_back();
    for (const char* key : {"values", "status", "best", "pareto", "ranked", "seeds"}) {
      drawn[key] = point.at(key);
    }
    drawn["report"] = drawn_parts(point.at("report"));
  }
  return html_page(data, {"sweep_grid.js", "point_marks.js", "sweep_charts.js", "heat_map.js",
                          "pareto.js", "sweep.js"});
}

}  // namespace esesim
