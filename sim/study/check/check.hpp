#pragma once

#include "report/junit.hpp"
#include "study/check/baseline.hpp"
#include "study/check/report_diff.hpp"
#include "support/process_pool.hpp"

namespace esesim {

/// With either limit, counts that it does not cover may move freely.
struct CheckOptions {
  std::vector<std::string> settings;  ///< "key=value", tried on every baseline
  /// How far the latency may move either way, in cycles and in time. Zero is no limit, but exact.
  double tolerance_percent = 0;
  /// How much slower the run may become; it may become any amount faster.
  std::optional<double> max_slowdown_percent;
  std::size_t parallel = 1;
};

/// What came of repeating one baseline.
struct BaselineCheck {
  Path path;
  JobResult outcome;  ///< with the reason, unless the run was made and compared
  Baseline baseline;
  /// What the design file now sets otherwise than the baseline has it: "pes from 16 to 8".
  std::vector<std::string> design_changes;
  bool design_file_missing = false;
  Json report;
  ReportDiff diff;
  std::vector<Path> changed_files;
  bool passed = false;

  [[nodiscard]] bool ran() const { return outcome.status == JobResult::Status::ok; }
  /// A few words: "identical", "result changed: ...".
  [[nodiscard]] std::string verdict() const;
  /// Indented lines that say what differs.
  [[nodiscard]] std::string details(std::size_t most_counts) const;
  [[nodiscard]] JunitCase junit_case() const;
};

/// One that cannot be read or run does not stop the others.
std::vector<BaselineCheck> check_baselines(const std::vector<std::string>& paths,
                                           const CheckOptions& options);

}  // namespace esesim
