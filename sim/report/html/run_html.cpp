#include "report/html/run_html.hpp"

#include <algorithm>
#include <cmath>

#include "report/html/html_page.hpp"
#include "support/json.hpp"

namespace esesim {
namespace {

struct TimelineSpan {
  Cycle from = 0;
  Cycle to = 0;
};

/// What the timeline shows: the last run of each phase, or without phases the latest layers.
std::vector<TimelineSpan> timeline_spans(const Json& report, const RunHistory& history) {
  if (!report.contains("phases")) {
    return {{history.layers.empty() ? 0 : history.layers.front().cycle,
             report.at("cycles").at("total")}};
  }
  std::vector<TimelineSpan> spans;
  for (const Json& phase : report["phases"]) {
    spans.push_back({phase.at("start"), phase.at("end")});
  }
  return spans;
}

/// For each span, bins of [first cycle, then the rate of each count].
Json rate_bins(const std::vector<TimelineSpan>& spans, const CountHistory& counts) {
  constexpr Cycle most_bins = 1000;
  Cycle shown = 0;
  for (const TimelineSpan& span : spans) {
    shown += span.to - span.from;
  }
  const Cycle width = std::max(CountHistory::interval, ceil_div(shown, most_bins));
  Json all = Json::array();
  for (const TimelineSpan& span : spans) {
    Json& bins = all.emplace_back(Json::array());
    for (Cycle from = span.from; from < span.to; from += width) {
      Json& bin = bins.emplace_back(Json::array({from}));
      for (const double rate : counts.rates(from, std::min(span.to, from + width))) {
        bin.push_back(std::round(rate * 1e4) / 1e4);
      }
    }
  }
  return all;
}

}  // namespace

std::string run_html(const Json& report, const RunHistory& history) {
  Json data = {{"report", report},
               {"history",
                {{"ports", history.ports},
                 {"engines", history.engines},
                 {"layers", Json::array()},
                 {"bins", rate_bins(timeline_spans(report, history), history.counts)}}}};
  for (const RunHistory::LayerStart& layer : history.layers) {
    data["history"]["layers"].push_back({{"start", layer.cycle}, {"name", layer.name}});
  }
  data["report"].erase("host");  // so that the same run gives the same file
  data["report"]["config"].erase("files");
  return html_page(
      data, {"lanes.js", "short_labels.js", "timeline.js", "dense.js", "run_tiles.js", "run.js"});
}

}  // namespace esesim
