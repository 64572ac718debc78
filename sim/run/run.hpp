#pragma once

#include <functional>
#include <optional>

#include "config/design.hpp"
#include "netlist/board_result.hpp"
#include "support/json_fwd.hpp"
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
};

/// Reads a request's workload and inputs.
Job prepare(RunRequest request);
/// The same for a workload that the caller has made.
Job prepare(RunRequest request, Workload workload);

/// Compiles, simulates and checks, and returns the JSON report. `outputs`, if given, gets the
/// results. A process can do this only once; `run_jobs` forks.
Json run(const Job& job, Arrays* outputs = nullptr);

/// Throws `SimulationFault` if a report says that the outputs were not the reference's.
void require_bit_exact(const Json& report);

/// Builds a design's netlist, with every channel, and calls `inspect` while it stands.
void elaborate(const Design& design, const std::function<void()>& inspect);

}  // namespace esesim
