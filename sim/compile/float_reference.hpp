#pragma once

#include "workload/interface.hpp"

namespace esesim {

/// The largest magnitude that each tensor held.
using Ranges = std::vector<float>;

struct FloatRun {
  SequenceValues<float> outputs;
  Ranges ranges;
};

/// Runs a network, whose matrices all have weights, in float32. Refuses one that overflows.
FloatRun run_float(const Network& network, const Stimulus& stimulus);

}  // namespace esesim
