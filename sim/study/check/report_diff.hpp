#pragma once

#include <optional>
#include <string>
#include <vector>

#include "support/json_fwd.hpp"

namespace esesim {

/// A count or a time that is not the baseline's.
struct FigureChange {
  std::string name;  ///< "cycles.total", or "ops[lstm.Wix].issue_cycles"
  double before = 0;
  std::optional<double> now;  ///< empty if the count is gone

  /// How far it moved, which is infinite if it was zero.
  [[nodiscard]] double percent() const { return 100 * (now.value_or(0) - before) / before; }
};

/// How a run's report differs from its baseline. Fields that the baseline lacks are newer than it
/// is, and are not compared.
struct ReportDiff {
  /// The integers that moved, and `cycles.per_step`. Those outside lists come first.
  std::vector<FigureChange> counts;
  /// The figures under `latency_us` and `link` that moved.
  std::vector<FigureChange> times;
  /// How far `cycles.total` or `cycles.per_step` moved, whichever moved more; with its sign.
  double cycles_percent = 0;
  /// The same for `latency_us` and the time that a step takes for each stream.
  double time_percent = 0;
  /// The greatest increase among those times; 0 if none grew.
  double slowdown_percent = 0;
  bool outputs_changed = false;
  bool no_longer_fits = false;

  [[nodiscard]] bool empty() const {
    return counts.empty() && times.empty() && time_percent == 0 && !outputs_changed &&
           !no_longer_fits;
  }
};

/// Refuses a baseline that has something else in the place of a count.
ReportDiff diff_reports(const Json& baseline, const Json& now);

/// A table of old, new and difference, for the times and at most `max_counts` counts. Its last line
/// names the earliest part of the run whose cycles moved.
std::string diff_text(const ReportDiff& diff, std::size_t max_counts);

}  // namespace esesim
