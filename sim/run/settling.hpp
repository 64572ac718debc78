#pragma once

#include <cstdint>
#include <functional>

/// Deciding whether a run was long enough to show its steady state, for any engine.
namespace esesim {

/// What one simulation says about the time of a step.
struct StepTiming {
  double cycles = 0;        ///< of a step
  std::uint64_t steps = 0;  ///< that the simulation had
  /// The cycles by which the run's start and end may have moved the sum of its steps.
  double doubt = 0;
  /// Whether refreshes, row misses or the input's values make one step differ from the next.
  bool varies = false;
};

/// Starting from a run's own timing, calls `simulate` with more and more steps until the timing
/// that it returns can be trusted, or a longer run would cost too much. Each call finds a new
/// SystemC kernel. `stages` is the number of engines that are simulated in each cycle.
void settle(StepTiming timing, std::size_t stages,
            const std::function<StepTiming(std::uint64_t steps)>& simulate);

}  // namespace esesim
