#include "report/html/run_html.hpp"

#include <algorithm>
#include <cmath>

#include "engines/engine.hpp"
#include "report/html/html_page.hpp"
#include "support/json.hpp"

namespace esesim {
namespace {

/// For each span, bins of [first cycle, then the rate of each count].
Json rate_bins(const std::vector<CycleSpan>& spans, const CountHistory& counts) {
  constexpr Cycle max_bins = 1000;
  Cycle shown = 0;
  for (const CycleSpan& span : spans) {
    shown += span.end - span.start;
  }
  const Cycle width = std::max(CountHistory::interval, ceil_div(shown, max_bins));
  Json all = Json::array();
  for (const CycleSpan& span : spans) {
    Json& bins = all.emplace_back(Json::array());
    for (Cycle from = span.start; from < span.end; from += width) {
      Json& bin = bins.emplace_back(Json::array({from}));
      for (const double rate : counts.rates(from, std::min(span.end, from + width))) {
        bin.push_back(std::round(rate * 1e4) / 1e4);
      }
    }
  }
  return all;
}

}  // namespace

std::string run_html(const Result& result, const Json& report, const RunHistory& history) {
  std::vector<CycleSpan> spans = result.timeline;
  if (spans.empty()) {
    const Cycle first = history.layers.empty() ? 0 : history.layers.front().cycle;
    spans.push_back({first, result.board.cycles});
  }
  Json data = {{"report", report},
               {"history",
                {{"ports", history.ports},
                 {"engines", history.engines},
                 {"layers", Json::array()},
                 {"bins", rate_bins(spans, history.counts)}}}};
  for (const CycleSpan& span : spans) {
    data["history"]["spans"].push_back({{"start", span.start}, {"end", span.end}});
  }
  for (const RunHistory::LayerStart& layer : history.layers) {
    data["history"]["layers"].push_back({{"start", layer.cycle}, {"name", layer.name}});
  }
  data["report"].erase("host");  // so that the same run gives the same file
  data["report"]["config"].erase("files");
  return html_page(data, {"lanes.js", "short_labels.js", "timeline.js", "run_tiles.js", "run.js"},
                   engine_of(result.design).page_script);
}

}  // namespace esesim
