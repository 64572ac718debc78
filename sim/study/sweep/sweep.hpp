#pragma once

#include "study/sweep/sweep_folder.hpp"
#include "study/sweep/sweep_grid.hpp"
#include "support/json.hpp"

namespace esesim {

struct SweepPoint {
  Json report;              ///< without its arrays; null if the point failed
  std::string report_name;  ///< of the whole report, in the sweep's folder
  std::string failure;      ///< one line
  bool reused = false;

  [[nodiscard]] bool ok() const { return !report.is_null(); }
  [[nodiscard]] std::string status() const { return ok() ? "ok" : failure; }
};

struct SweepOptions {
  std::optional<std::size_t> parallel;  ///< by default, all cores or all that Slurm grants
  bool slurm = false;
  std::vector<std::string> sbatch_options;
};

/// Runs the points that `folder` does not hold yet. A fault that all points would share, such as
/// an unreadable workload, is refused before the folder is touched.
std::vector<SweepPoint> run_sweep(const SweepGrid& grid, SweepFolder& folder,
                                  const SweepOptions& options);

}  // namespace esesim
