#include "study/sweep/sweep_findings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "report/text_lines.hpp"
#include "study/sweep/pareto.hpp"
#include "support/text.hpp"

namespace esesim {
namespace {

/// What a key can change besides the time, and the words for it.
const std::map<std::string, std::string>& trade_off_words() {
  static const std::map<std::string, std::string> words = {{error_figure, "error"},
                                                           {"cost.dsps", "DSPs"},
                                                           {"cost.ram_blocks", "RAM blocks"},
                                                           {"cost.area_mm2", "area"},
                                                           {"cost.total_energy_uj", "energy"}};
  return words;
}

/// "a", "a and b" or "a, b and c".
std::string listed_in_words(std::vector<std::string> items) {
  const std::string last = items.back();
  items.pop_back();
  return items.empty() ? last : join(items, ", ") + " and " + last;
}

/// DSPs and RAM blocks on an FPGA, area on an ASIC, and none without a device.
std::vector<std::string> cost_figures(const Candidate& candidate) {
  if (candidate.spread("cost.dsps")) {
    return {"cost.dsps", "cost.ram_blocks"};
  }
  if (candidate.spread("cost.area_mm2")) {
    return {"cost.area_mm2"};
  }
  return {};
}

std::vector<double> means_of(const Candidate& candidate, const std::vector<std::string>& figures) {
  std::vector<double> means;
  means.reserve(figures.size());
  for (const std::string& figure : figures) {
    means.push_back(candidate.spread(figure).value_or(Spread()).mean);
  }
  return means;
}

class SweepJudge {
 public:
  SweepJudge(const SweepGrid& grid, const std::vector<SweepPoint>& points) : grid_(grid) {
    findings_.candidates = gather_candidates(grid, points);
    // Of equally fast candidates the cheapest comes first, and then the most accurate.
    std::vector<std::vector<double>> measures;
    for (const Candidate& candidate : findings_.candidates) {
      std::vector<std::string> figures = cost_figures(candidate);
      figures.insert(figures.begin(), stream_time_figure);
      if (candidate.is_trained()) {
        figures.emplace_back(error_figure);
      }
      measures.push_back(means_of(candidate, figures));
    }
    findings_.ranking.resize(measures.size());
    std::iota(findings_.ranking.begin(), findings_.ranking.end(), 0);
    std::ranges::stable_sort(
        findings_.ranking, [&](std::size_t a, std::size_t b) { return measures[a] < measures[b]; });
  }

  SweepFindings judge() {
    const std::vector<Ranking> rankings = by_workload();
    findings_.per_stream = std::ranges::any_of(
        rankings, [&](const Ranking& ranking) { return latency_misleads(ranking); });
    for (const Ranking& ranking : rankings) {
      judge_workload(ranking);
      mark_fronts(ranking);
    }
    for (std::size_t axis = 0; axis < grid_.axes().size(); ++axis) {
      note_if_flat(axis);
    }
    note_fronts();
    return std::move(findings_);
  }

 private:
  using Ranking = std::vector<std::size_t>;  ///< candidates, fastest first

  [[nodiscard]] const Candidate& at(std::size_t index) const { return findings_.candidates[index]; }

  void note(std::string label, std::string sentence) {
    findings_.notes.push_back({std::move(label), std::move(sentence)});
  }

  [[nodiscard]] std::vector<Ranking> by_workload() const {
    const auto axis = grid_.axis_of("workload");
    const auto names = axis ? grid_.axes()[*axis].values : std::vector<std::string>(1);
    std::vector<Ranking> rankings(names.size());
    for (const std::size_t index : findings_.ranking) {
      const std::string name = axis ? at(index).values[*axis] : "";
      rankings[std::ranges::find(names, name) - names.begin()].push_back(index);
    }
    std::erase(rankings, Ranking());
    return rankings;
  }

  [[nodiscard]] bool differ_in(const Ranking& ranking,
                               const std::vector<std::string>& figures) const {
    const std::vector<double> first = means_of(at(ranking[0]), figures);
    return std::ranges::any_of(
        ranking, [&](std::size_t index) { return means_of(at(index), figures) != first; });
  }

  [[nodiscard]] bool latency_misleads(const Ranking& ranking) const {
    return differ_in(ranking, {"workload.streams", "workload.rounds"}) ||
           !std::ranges::is_sorted(
               ranking, {}, [&](std::size_t index) { return at(index).mean(step_time_figure); });
  }

  [[nodiscard]] std::string describe(const Candidate& candidate) const {
    std::string text =
        fmt::format("{}{}{} us a step", candidate.label, candidate.label.empty() ? "" : ": ",
                    candidate.text(step_time_figure));
    if (findings_.per_stream) {
      text += fmt::format(", or {} us for each stream", candidate.text(stream_time_figure));
    }
    if (candidate.is_trained() && candidate.spread(error_figure)) {
      text += fmt::format(", with an error of {}%", candidate.text(error_figure));
    }
    return text;
  }

  void judge_workload(const Ranking& ranking) {
    Ranking sound = ranking;
    std::erase_if(sound, [&](std::size_t index) { return at(index).loses_answers(); });
    if (sound.empty()) {
      const std::size_t nearest = std::ranges::min(
          ranking, {}, [&](std::size_t index) { return means_of(at(index), {error_figure}); });
      note("Answers",
           "no point keeps the model's answers; the nearest is " + describe(at(nearest)));
      note_seeds(at(nearest));
      return;
    }
    Candidate& best = findings_.candidates[sound[0]];
    best.best = true;
    note(best.label.empty() ? "Mean" : "Best", describe(best));
    note_seeds(best);
    note("Bottleneck", best.text("bottleneck"));
    if (const std::size_t lost = ranking.size() - sound.size(); lost > 0) {
      note("Answers",
           fmt::format("{} of {} lose{} the model's answers, and so cannot be best",
                       count_text(lost), count_text(ranking.size()), lost == 1 ? "s" : ""));
    } else if (best.is_trained() && grid_.base().timing_only) {
      note("Answers", "--timing-only computes no values, so the best may lose the model's answers");
    }
    note_fit(sound, sound.size() < ranking.size());
    note_depth(sound);
  }

  void note_seeds(const Candidate& candidate) {
    if (!grid_.axis_of("seed")) {
      return;
    }
    const Spread time = candidate.spread(findings_.time_figure()).value();
    note("Seeds",
         fmt::format("that is the mean of {}, which spread from {} to {} us{}, with a standard "
                     "deviation of {}",
                     plural(candidate.points.size(), "seed"), figure_text(time.least),
                     figure_text(time.greatest), findings_.per_stream ? " for each stream" : "",
                     figure_text(time.deviation)));
  }

  void note_fit(const Ranking& sound, bool others_lose_answers) {
    if (!at(sound[0]).fails("cost.fits")) {
      return;
    }
    const auto found = std::ranges::find_if(
        sound, [&](std::size_t index) { return at(index).text("cost.fits") == "yes"; });
    if (found == sound.end()) {
      note("Fit", fmt::format("no point {}fits its device",
                              others_lose_answers ? "that keeps the answers " : ""));
    } else {
      note("Fit", fmt::format("the best that fits the {} is {}", at(*found).text("cost.device"),
                              describe(at(*found))));
    }
  }

  void note_depth(const Ranking& sound) {
    if (!grid_.axis_of("fifo_depth")) {
      return;
    }
    const auto depth = [&](std::size_t index) { return at(index).mean("config.fifo_depth"); };
    const double limit = 1.01 * at(sound[0]).mean(stream_time_figure);
    const auto too_slow = std::ranges::find_if(
        sound, [&](std::size_t index) { return at(index).mean(stream_time_figure) > limit; });
    const std::size_t index = *std::ranges::min_element(sound.begin(), too_slow, {}, depth);
    note("FIFO depth", fmt::format("{:.0f} is the smallest within 1% of the best, at {}",
                                   depth(index), describe(at(index))));
  }

  void mark_fronts(const Ranking& ranking) {
    if (at(ranking[0]).label.empty()) {  // only the seed is varied, so there is nothing to choose
      return;
    }
    const bool error_counts = at(ranking[0]).is_trained() && differ_in(ranking, {error_figure});
    std::map<std::vector<std::string>, Ranking> by_figures;
    for (const std::size_t index : ranking) {
      std::vector<std::string> figures = cost_figures(at(index));
      if (error_counts) {
        figures.emplace_back(error_figure);
      }
      if (!figures.empty()) {
        figures.insert(figures.begin(), findings_.time_figure());
        by_figures[figures].push_back(index);
      }
    }
    for (const auto& [figures, members] : by_figures) {
      std::vector<std::vector<double>> measures;
      for (const std::size_t index : members) {
        measures.push_back(means_of(at(index), figures));
      }
      const std::vector<bool> on_front = pareto_front(measures);
      for (std::size_t place = 0; place < members.size(); ++place) {
        findings_.candidates[members[place]].on_front = on_front[place];
      }
      findings_.fronts.push_back({figures, members});
    }
  }

  /// One line for each set of figures that some front weighs.
  void note_fronts() {
    std::map<std::string, std::size_t> counts;
    for (const SweepFindings::Front& front : findings_.fronts) {
      std::vector<std::string> words;
      for (std::size_t figure = 1; figure < front.figures.size(); ++figure) {
        words.push_back(trade_off_words().at(front.figures[figure]));
      }
      counts[listed_in_words(words)] += std::ranges::count_if(
          front.candidates, [&](std::size_t index) { return at(index).on_front == true; });
    }
    for (const auto& [against, count] : counts) {
      note("Pareto",
           fmt::format("{} on the front of {} against {}", plural(count, "point"),
                       findings_.per_stream ? "time for each stream" : "latency", against));
    }
  }

  /// An axis is flat if no two candidates that differ only in it differ in their timing.
  void note_if_flat(std::size_t axis) {
    std::map<std::vector<std::string>, Ranking> lines;
    for (const std::size_t index : findings_.ranking) {
      std::vector<std::string> others = at(index).values;
      others[axis].clear();
      lines[others].push_back(index);
    }
    const auto moves = [&](const std::vector<std::string>& figures) {
      return std::ranges::any_of(lines,
                                 [&](const auto& line) { return differ_in(line.second, figures); });
    };
    if (lines.size() == findings_.ranking.size() ||
        moves({"latency_us.total", step_time_figure, stream_time_figure})) {
      return;
    }
    std::vector<std::string> moved;
    for (const auto& [figure, word] : trade_off_words()) {
      if (moves({figure})) {
        moved.push_back(word);
      }
    }
    note(moved.empty() ? "No effect" : "Same speed",
         fmt::format("{} changed nothing in the latency{}; the bottleneck is {}",
                     grid_.axes()[axis].key,
                     moved.empty() ? "" : ", but moved the " + listed_in_words(moved),
                     at(findings_.ranking[0]).text("bottleneck")));
  }

  const SweepGrid& grid_;
  SweepFindings findings_;
};

}  // namespace

SweepFindings find_in_sweep(const SweepGrid& grid, const std::vector<SweepPoint>& points) {
  return SweepJudge(grid, points).judge();
}

}  // namespace esesim
