#pragma once

#include "run/run.hpp"
#include "study/design_origin.hpp"
#include "support/json.hpp"

namespace esesim {

/// A run's JSON report, read back so that the run can be repeated.
struct Baseline {
  Json report;
  RunRequest request;  ///< with the design as it was stored
  DesignOrigin origin;
  /// Files that were not where the report's own folder has them, but where it was written.
  std::vector<Path> left_behind;
};

/// Refuses a file that is damaged or is no report.
Baseline read_baseline(const Path& path);

/// The files that `now` read and whose contents are not those that `baseline` did.
std::vector<Path> changed_files(const Json& baseline, const Json& now);

}  // namespace esesim
