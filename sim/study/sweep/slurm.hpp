#pragma once

#include "study/sweep/sweep_folder.hpp"
#include "support/process_pool.hpp"

/// A sweep's points as a Slurm job array. The sweep and its tasks talk through a scratch folder
/// inside the sweep's: a file of requests for each task, and a file for each result.
namespace esesim {

struct SlurmJobs {
  std::size_t count = 0;
  std::function<RunRequest(std::size_t)> request;
  std::function<void(std::size_t, JobResult)> on_result;  ///< once for every job
  std::function<void(const std::string&)> on_wait;        ///< with what the array is doing
  std::optional<std::size_t> tasks;  ///< at most; the jobs are dealt out among them
  std::vector<std::string> sbatch_options;
};

/// Submits and waits. A signal or an exception cancels the array.
void run_on_slurm(const SlurmJobs& jobs, const SweepFolder& folder);

/// What a task does on its node.
void run_slurm_task(const Path& task_file);

}  // namespace esesim
