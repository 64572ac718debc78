#pragma once

#include <string>
#include <vector>

#include "support/json.hpp"

namespace esesim {

struct CountChange {
  std::string name;  ///< "cycles.total", or "ops[lstm.Wix].issue_cycles"
  Json before;
  Json now;  ///< null if the count is gone

  /// Infinite from zero.
  [[nodiscard]] double percent() const;
};

/// How a run's report differs from its baseline.
struct ReportDiff {
  /// Every integer that the baseline has outside `config` and `host`, and `cycles.per_step`, that
  /// moved. Those outside lists come first. Fields that the baseline lacks are newer than it is.
  std::vector<CountChange> counts;
  bool outputs_changed = false;

  [[nodiscard]] bool empty() const { return counts.empty() && !outputs_changed; }
  /// How far `cycles.total` or `cycles.per_step` moved, whichever moved more; with its sign.
  [[nodiscard]] double latency_percent() const;
  /// The earliest state of the schedule whose cycles moved, or else the earliest layer; or null.
  [[nodiscard]] const CountChange* first_moved() const;
};

/// Refuses a baseline that has something else in the place of a count.
ReportDiff diff_reports(const Json& baseline, const Json& now);

/// A table of old, new and difference, of at most `most_rows` counts, and the first that moved.
std::string diff_text(const ReportDiff& diff, std::size_t most_rows);

}  // namespace esesim
