#pragma once

#include <optional>

#include "engines/engine.hpp"
#include "run/result.hpp"
#include "workload/workload.hpp"

namespace esesim {

struct RunRequest {
  Design design;  ///< with its workload
  std::optional<Path> input = {};
  std::optional<Path> calibration = {};
  std::optional<std::size_t> steps = {};
  bool timing_only = false;
  bool fold = true;
  Observers observers = {};
};

/// A request with its files read.
struct Job {
  RunRequest request;
  Workload workload;
  Stimulus stimulus;
  std::optional<Stimulus> calibration = {};

  [[nodiscard]] CompileOptions compile_options() const {
    return {calibration ? &*calibration : nullptr, !request.timing_only};
  }
};

/// Reads a request's workload and inputs.
Job prepare(RunRequest request);
/// The same for a workload that the caller has made.
Job prepare(RunRequest request, Workload workload);

/// Compiles, simulates and checks. `outputs`, if given, gets the values. A process can do this only
/// once; `run_jobs` forks.
Result run(const Job& job, Arrays* outputs = nullptr);

}  // namespace esesim
