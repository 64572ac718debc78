#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "engines/engine.hpp"
#include "run/output_record.hpp"
#include "run/result.hpp"
#include "workload/labels.hpp"
#include "workload/workload.hpp"

namespace esesim {

struct RunRequest {
  Design design;  ///< with its workload
  std::optional<Path> input = {};
  std::optional<Path> calibration = {};
  std::optional<Path> labels = {};
  std::optional<std::size_t> steps = {};
  std::optional<std::size_t> stage = {};  ///< the one that observers watch, if not the first
  bool timing_only = false;
  bool values_only = false;  ///< No hardware is simulated, so the result has only its `check`.
  bool fold = true;
  Observers observers = {};
  /// Runs a synthetic input whatever file is named, which then only settles the model's sizes.
  bool synthetic_input = false;
};

/// What one of the accelerator's stages gives to those after it.
struct HandOver {
  OutputSink take_output = nullptr;
  /// It is given the stage as it was compiled, so that the float models can follow.
  std::function<void(const CompiledValues&)> follow = nullptr;
};

/// A request with its files read.
struct Job {
  RunRequest request;
  Workload workload;
  Stimulus stimulus;
  std::optional<Stimulus> calibration = {};
  std::optional<Labels> labels = {};
  std::shared_ptr<const StagePlan> stages = nullptr;  ///< if the workload runs in several
  HandOver next_stage = {};  ///< in the job of one such stage, whose workload has no interface

  [[nodiscard]] CompileOptions compile_options() const {
    return {.calibration = calibration ? &*calibration : nullptr,
            .values = !request.timing_only,
            .program = !request.values_only,
            .inputs = false};
  }
};

/// Reads a request's workload and inputs.
Job prepare(RunRequest request);
/// The same for a workload that the caller has made.
Job prepare(RunRequest request, Workload workload);

/// Compiles, simulates and checks. `outputs`, if given, gets the values. A process can do this only
/// once; `run_jobs` forks.
Result run(const Job& job, Arrays* outputs = nullptr);
/// The part of `run` that an engine does, for a whole workload or for one stage.
void run_on_engine(const Job& job, Result& result, Arrays* outputs);

// The time of a step in steady state, for any engine. A long run shows it. On a short one,
// prefetch buffers and write queues hide what sets the pace, so the same hardware is simulated
// once more, for timing alone, on a longer input of the same kind. docs/reference/report.md gives
// the method.

/// What one simulation says about the time of a step.
struct StepTiming {
  double cycles = 0;        ///< the time of one step
  std::uint64_t steps = 0;  ///< how many the simulation had, over all rounds
  /// The cycles by which the run's start and end may have moved the sum of its steps.
  double doubt = 0;
  /// Whether refreshes, row misses or the input's values make one step differ from the next.
  bool varies = false;
};

/// Starting from a run's own timing, calls `simulate` with more and more steps until the timing
/// that it returns can be trusted, or a longer run would cost too much. Each call finds a new
/// SystemC kernel. `length` is the number of steps that followed each other in the run itself, and
/// `stages` the number of engines that are simulated in each cycle.
void settle(StepTiming timing, std::uint64_t length, std::size_t stages,
            const std::function<StepTiming(std::uint64_t steps)>& simulate);

}  // namespace esesim
