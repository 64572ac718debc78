#pragma once

#include "study/run_all.hpp"
#include "study/sweep/sweep_folder.hpp"
#include "study/sweep/sweep_grid.hpp"

/// Running a sweep's points, on this host or on a Slurm cluster.
namespace esesim {

struct SweepPoint {
  std::string status = "ok";  ///< or, in one line, why the point failed
  Json report;                ///< without its arrays; null if the point failed
  std::string report_name;    ///< of the whole report, in the sweep's folder
  bool reused = false;        ///< whether an earlier sweep had left its report
  bool refused = false;       ///< whether its run refused the input
  bool no_room = false;       ///< whether it did so only for want of temporary files
  std::size_t candidate = 0;  ///< the index of its `Candidate`, once those are gathered

  [[nodiscard]] bool ok() const { return !report.is_null(); }
};

struct SweepOptions {
  /// How many processes or Slurm tasks share the points. By default there is a process for each
  /// core, or a task for each point.
  std::optional<std::size_t> parallel;
  bool slurm = false;
  std::vector<std::string> sbatch_options;
};

/// Makes runs around a grid's base, and keeps their reports in a folder.
class PointRunner {
 public:
  /// Refuses a fault that all points would share, such as an unreadable workload. It does not touch
  /// the folder, which the caller claims next.
  PointRunner(const SweepGrid& grid, SweepFolder& folder, SweepOptions options);

  /// Makes those of `wanted(0)` to `wanted(count - 1)` that the folder does not hold yet.
  /// `activity` labels the progress bar.
  std::vector<SweepPoint> run(const std::string& activity, std::size_t count,
                              const std::function<PointRun(std::size_t)>& wanted);
  /// Reads a request's files. It moves the common workload into the job, so call it only in a child
  /// process.
  Job take_job(RunRequest request);
  /// How many processes may run on this host.
  [[nodiscard]] std::size_t local_jobs() const;

 private:
  SweepFolder& folder_;
  SweepOptions options_;
  std::optional<Workload> workload_;  ///< if every point can start from the same one
};

/// Runs all points of a grid. If all are refused for one reason, so is the sweep.
std::vector<SweepPoint> run_sweep(const SweepGrid& grid, SweepFolder& folder,
                                  const SweepOptions& options);

/// What `run_all` does, as a Slurm job array: it submits `request(0)` to `request(count - 1)` and
/// waits for them. A signal or an exception cancels the array.
void run_on_slurm(const std::string& activity, std::size_t count,
                  const std::function<RunRequest(std::size_t)>& request, const SweepFolder& folder,
                  const SweepOptions& options, const OnOutcome& on_outcome);

/// What one task of that array does on its node.
void run_slurm_task(const Path& task_file);

}  // namespace esesim
