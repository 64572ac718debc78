#pragma once

#include "run/run.hpp"
#include "study/design_origin.hpp"
#include "support/json.hpp"
#include "support/process_pool.hpp"

namespace esesim {

/// One design's run of the workload that all share.
struct ComparedDesign {
  std::string name;
  RunRequest request;
  DesignOrigin origin;
  JobResult outcome = {};  ///< with the reason, if there is no report
  Json report = {};
};

/// Loads designs. Each setting goes to those whose engine has its key, and one at least must.
std::vector<Design> load_compared(const std::vector<std::string>& sources,
                                  const std::vector<std::string>& settings);

/// Fills in each outcome and report.
void run_compared(std::vector<ComparedDesign>& compared, std::size_t parallel);

/// A column for each design, and then its bottleneck or its reason.
std::string compare_text(const std::vector<ComparedDesign>& compared);
/// With paths relative to `folder`.
Json compare_json(const std::vector<ComparedDesign>& compared, const Path& folder);

}  // namespace esesim
