#include "study/sweep/sweep_findings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "report/report_fields.hpp"
#include "report/text_lines.hpp"
#include "study/sweep/pareto.hpp"
#include "support/text.hpp"

namespace esesim {
namespace {

bool counts_dsps(const Json& report) { return !report_field(report, "cost.dsps").is_null(); }

/// Time, then DSPs and RAM blocks where a report has them, or else area.
std::vector<double> time_and_cost(const Json& report) {
  std::vector<double> measures = {stream_step_us(report)};
  for (const char* name : counts_dsps(report) ? std::vector{"cost.dsps", "cost.ram_blocks"}
                                              : std::vector{"cost.area_mm2"}) {
    if (const Json& cost = report_field(report, name); cost.is_number()) {
      measures.push_back(cost);
    }
  }
  return measures;
}

class SweepJudge {
 public:
  SweepJudge(const SweepGrid& grid, const std::vector<SweepPoint>& points)
      : grid_(grid), points_(points), measures_(points.size()) {
    findings_.best.resize(points.size());
    for (std::size_t point = 0; point < points.size(); ++point) {
      if (points[point].ok()) {
        measures_[point] = time_and_cost(report(point));
        ranked_.push_back(point);
      }
    }
    // Of equally fast points, the cheapest comes first.
    std::ranges::stable_sort(
        ranked_, [&](std::size_t a, std::size_t b) { return measures_[a] < measures_[b]; });
  }

  SweepFindings judge() {
    const std::vector<Ranking> rankings = by_workload();
    for (const Ranking& ranking : rankings) {
      findings_.per_stream |= !all_same(ranking, {"workload.streams", "workload.rounds"});
    }
    for (const Ranking& ranking : rankings) {
      note_best(ranking);
      note_depth(ranking);
      mark_front(ranking);
    }
    for (std::size_t axis = 0; axis < grid_.axes().size(); ++axis) {
      note_if_flat(axis);
    }
    if (!findings_.pareto.empty()) {
      note("Pareto", fmt::format("{} on the front of latency against {}",
                                 plural(std::ranges::count(findings_.pareto, true), "point"),
                                 counts_dsps(report(ranked_[0])) ? "DSPs and RAM blocks" : "area"));
    }
    return std::move(findings_);
  }

 private:
  using Ranking = std::vector<std::size_t>;  ///< points that ran, best first

  [[nodiscard]] const Json& report(std::size_t point) const { return points_[point].report; }
  [[nodiscard]] double time(std::size_t point) const { return measures_[point][0]; }

  void note(std::string label, std::string sentence) {
    findings_.notes.push_back({std::move(label), std::move(sentence)});
  }

  [[nodiscard]] std::vector<Ranking> by_workload() const {
    const auto axis = grid_.axis_of("workload");
    const auto names = axis ? grid_.axes()[*axis].values : std::vector<std::string>(1);
    std::vector<Ranking> rankings(names.size());
    for (const std::size_t point : ranked_) {
      const std::string name = axis ? grid_.values(point)[*axis] : "";
      rankings[std::ranges::find(names, name) - names.begin()].push_back(point);
    }
    std::erase(rankings, Ranking());
    return rankings;
  }

  [[nodiscard]] bool all_same(const Ranking& ranking, const std::vector<const char*>& names) const {
    return std::ranges::all_of(names, [&](const char* name) {
      return std::ranges::all_of(ranking, [&](std::size_t point) {
        return report_field(report(point), name) == report_field(report(ranking[0]), name);
      });
    });
  }

  [[nodiscard]] std::string describe(std::size_t point) const {
    std::string text = fmt::format("{}: {} us a step", grid_.label(point),
                                   field_text(report(point), "latency_us.per_step"));
    if (findings_.per_stream) {
      text += fmt::format(", or {} us for each stream", figure_text(time(point)));
    }
    return text;
  }

  void note_best(const Ranking& ranking) {
    const std::size_t best = ranking[0];
    findings_.best[best] = true;
    note("Best", describe(best));
    note("Bottleneck", field_text(report(best), "bottleneck"));
    const auto fits = [&](std::size_t point) { return report_field(report(point), "cost.fits"); };
    if (fits(best) == false) {
      const auto found = std::ranges::find(ranking, Json(true), fits);
      note("Fit", found == ranking.end()
                      ? "no point fits its device"
                      : fmt::format("the best that fits the {} is {}",
                                    field_text(report(*found), "cost.device"), describe(*found)));
    }
  }

  void note_depth(const Ranking& ranking) {
    if (!grid_.axis_of("fifo_depth")) {
      return;
    }
    const auto depth = [&](std::size_t point) {
      return report_field(report(point), "config.fifo_depth").get<unsigned>();
    };
    const auto too_slow = std::ranges::find_if(
        ranking, [&](std::size_t point) { return time(point) > 1.01 * time(ranking[0]); });
    const std::size_t point = *std::ranges::min_element(ranking.begin(), too_slow, {}, depth);
    note("FIFO depth", fmt::format("{} is the smallest within 1% of the best, at {}", depth(point),
                                   describe(point)));
  }

  void mark_front(Ranking ranking) {
    std::erase_if(ranking, [&](std::size_t point) { return measures_[point].size() == 1; });
    std::vector<std::vector<double>> measures;
    for (const std::size_t point : ranking) {
      measures.push_back(measures_[point]);
    }
    const std::vector<bool> front = pareto_front(measures);
    for (std::size_t place = 0; place < ranking.size(); ++place) {
      findings_.pareto.resize(points_.size());
      findings_.pareto[ranking[place]] = front[place];
    }
  }

  /// An axis is flat if no two points that differ only in it differ in their timing.
  void note_if_flat(std::size_t axis) {
    std::map<std::vector<std::string>, Ranking> lines;
    for (const std::size_t point : ranked_) {
      std::vector<std::string> others = grid_.values(point);
      others[axis].clear();
      lines[others].push_back(point);
    }
    const auto same_timing = [&](const auto& line) {
      return all_same(line.second, {"latency_us", "workload.streams", "workload.rounds"});
    };
    if (lines.size() < ranked_.size() && std::ranges::all_of(lines, same_timing)) {
      note("No effect",
           fmt::format("{} changed nothing in the latency; the bottleneck is {}",
                       grid_.axes()[axis].key, field_text(report(ranked_[0]), "bottleneck")));
    }
  }

  const SweepGrid& grid_;
  const std::vector<SweepPoint>& points_;
  std::vector<std::vector<double>> measures_;
  Ranking ranked_;
  SweepFindings findings_;
};

}  // namespace

SweepFindings find_in_sweep(const SweepGrid& grid, const std::vector<SweepPoint>& points) {
  return SweepJudge(grid, points).judge();
}

}  // namespace esesim
