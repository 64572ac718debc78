#include "run/run.hpp"

#include <algorithm>
#include <cmath>

#include "netlist/kernel.hpp"
#include "support/scratch_file.hpp"

namespace esesim {
namespace {

constexpr double max_doubt = 0.04;          ///< as a share of the run
constexpr double min_varied_cycles = 4096;  ///< over which steps that differ are averaged
constexpr double cycle_budget = 1U << 18U;  ///< of a longer run
constexpr double steps_always_allowed = 4;

/// The steps that a run needs for its timing to be trusted.
double steps_needed(const StepTiming& timing) {
  return std::max(timing.doubt / max_doubt, timing.varies ? min_varied_cycles : 0) / timing.cycles;
}

}  // namespace

void settle(StepTiming timing, std::uint64_t length, std::size_t stages,
            const std::function<StepTiming(std::uint64_t steps)>& simulate) {
  for (std::uint64_t tried = 0;;) {
    const double needed = steps_needed(timing);
    const double allowed =
        std::max(cycle_budget / static_cast<double>(stages) / timing.cycles, steps_always_allowed);
    // The margin saves a third run when the second finds the steps a little shorter.
    const auto steps = static_cast<std::uint64_t>(std::min(std::ceil(1.5 * needed) + 1, allowed));
    const bool trusted = needed <= static_cast<double>(timing.steps);
    const bool tells_more = steps > length && steps > tried + tried / 4;
    if (trusted || !tells_more) {
      return;
    }
    start_new_kernel();
    try {
      timing = simulate(steps);
    } catch (const ScratchError&) {
      throw;  // The figure must not depend on the state of a disk.
    } catch (const InputError&) {
      return;  // the memories cannot hold a longer run
    }
    tried = steps;
  }
}

}  // namespace esesim
