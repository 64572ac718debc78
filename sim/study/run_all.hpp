#pragma once

#include "run/run.hpp"
#include "support/json.hpp"
#include "support/process_pool.hpp"

/// The one way in which studies make many runs: each in a process of its own, under a progress bar.
namespace esesim {

/// How one of many runs ended. Its text is "ok", or the reason why there is no report.
struct RunOutcome : JobResult {
  Json report = {};

  /// The outcome of a job whose text is a report.
  static RunOutcome of_job(const JobResult& result);
};

using OnOutcome = std::function<void(std::size_t index, RunOutcome outcome)>;

/// Calls `simulate(0)` to `simulate(count - 1)` in child processes, `parallel` at a time. As each
/// ends, `on_outcome` runs in the caller. `activity` labels the progress bar, as in "checking".
void run_all(const std::string& activity, std::size_t count, std::size_t parallel,
             const std::function<Json(std::size_t)>& simulate, const OnOutcome& on_outcome);

/// Runs a job and gives its report. Outputs that are not the reference's are a simulation fault.
Json checked_report(const Job& job);

/// Refuses a file that is missing, or a pipe, which only the first of several runs could read.
void require_rereadable(const Path& file);

}  // namespace esesim
