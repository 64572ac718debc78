#pragma once

#include "report/report_fields.hpp"
#include "study/check/report_diff.hpp"
#include "study/run_all.hpp"
#include "study/stored_run.hpp"

namespace esesim {

/// A run's JSON report, read back so that the run can be repeated.
struct Baseline {
  Json report;
  RunRequest request;  ///< with the design as it was stored
  DesignOrigin origin;
  /// Files that did not move with the report, and were found where it was written.
  std::set<Path> left_behind;
};

/// Refuses a file that is damaged or is no report.
Baseline read_baseline(const Path& path);

/// Without a limit, nothing may move. With either limit, counts that it does not cover move freely.
struct CheckOptions {
  std::vector<std::string> settings;  ///< "key=value", tried on every baseline
  /// How far the latency may move either way, in cycles and in time. Zero sets no such limit.
  double tolerance_percent = 0;
  /// How much slower the run may become; it may become any amount faster.
  std::optional<double> max_slowdown_percent;
  std::size_t parallel = 1;
};

/// What came of repeating one baseline.
struct BaselineCheck {
  Path path;
  Baseline baseline;
  RunOutcome outcome;  ///< not ok unless the run was made and compared
  RunSummary summary;
  ReportDiff diff;
  bool design_changed = false;       ///< whether the design file now sets other values
  bool input_changed = false;        ///< whether a file that the run read has other contents
  std::vector<std::string> remarks;  ///< sentences on which design ran, and which files it read
  bool passed = false;

  /// A few words, such as "identical, 66,836 cycles", or the reason why there was no run.
  [[nodiscard]] std::string verdict() const;
  /// Indented lines that say what differs, with at most `max_counts` of the counts that moved.
  [[nodiscard]] std::string details(std::size_t max_counts) const;
};

/// Repeats and judges baselines. One that cannot be read or run does not stop the others.
std::vector<BaselineCheck> check_baselines(const std::vector<std::string>& paths,
                                           const CheckOptions& options);

/// The verdicts as one test suite, in the JUnit XML that Jenkins, GitLab and GitHub actions read.
std::string junit_xml(const std::vector<BaselineCheck>& checks);

}  // namespace esesim
