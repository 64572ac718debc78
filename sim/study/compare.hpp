#pragma once

#include "study/report_fields.hpp"
#include "study/run_all.hpp"
#include "study/stored_run.hpp"

namespace esesim {

/// One design's run of the workload that all share.
struct ComparedDesign {
  std::string name;
  RunRequest request;
  DesignOrigin origin;
  RunOutcome outcome = {};
  RunSummary summary = {};  ///< of the outcome's report, if there is one
};

/// Loads designs. Each setting goes to those whose engine has its key, and one at least must.
std::vector<Design> load_compared(const std::vector<std::string>& sources,
                                  const std::vector<std::string>& settings);

/// Runs the designs and fills in their outcomes. It refuses only if every design does.
void run_compared(std::vector<ComparedDesign>& compared, std::size_t parallel);

/// A table with a column for each design, and below it each one's bottleneck or reason.
std::string compare_text(const std::vector<ComparedDesign>& compared);
/// Every design's report, with paths relative to `folder`.
Json compare_json(const std::vector<ComparedDesign>& compared, const Path& folder);

}  // namespace esesim
