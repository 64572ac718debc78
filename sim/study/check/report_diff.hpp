#pragma once

#include <string>
#include <vector>

#include "support/json.hpp"

namespace esesim {

/// A count or a time that is not the baseline's.
struct FigureChange {
  std::string name;  ///< "cycles.total", or "ops[lstm.Wix].issue_cycles"
  Json before;
  Json now;  ///< null if the count is gone

  /// Infinite from zero.
  [[nodiscard]] double percent() const;
};

/// How a run's report differs from its baseline. Fields that the baseline lacks are newer than it
/// is, and are not compared.
struct ReportDiff {
  /// The integers that moved, and `cycles.per_step`. Those outside lists come first.
  std::vector<FigureChange> counts;
  /// The figures under `latency_us` and `link` that moved.
  std::vector<FigureChange> times;
  /// How much longer a step of one stream takes, at the rate of all streams together.
  double stream_time_percent = 0;
  bool outputs_changed = false;
  bool no_longer_fits = false;

  [[nodiscard]] bool empty() const {
    return counts.empty() && times.empty() && stream_time_percent == 0 && !outputs_changed &&
           !no_longer_fits;
  }
  /// How far `cycles.total` or `cycles.per_step` moved, whichever moved more; with its sign.
  [[nodiscard]] double cycles_percent() const;
  /// The same for `latency_us` and the time of one stream's step.
  [[nodiscard]] double time_percent() const;
  /// The greatest increase among those times; 0 if none grew.
  [[nodiscard]] double slowdown_percent() const;
  /// The earliest state of the schedule whose cycles moved, or else the earliest layer; or null.
  [[nodiscard]] const FigureChange* first_moved() const;
};

/// Refuses a baseline that has something else in the place of a count.
ReportDiff diff_reports(const Json& baseline, const Json& now);

/// A table of old, new and difference, of the times and at most `most_rows` counts, and the first
/// state that moved.
std::string diff_text(const ReportDiff& diff, std::size_t most_rows);

}  // namespace esesim
