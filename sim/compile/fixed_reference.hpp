#pragma once

#include "compile/quantise.hpp"

namespace esesim {

struct FixedRun {
  SequenceValues<Value> outputs;
  std::uint64_t saturations = 0;
};

/// What the hardware must compute, to the bit. It works from the plain matrices, and knows nothing
/// of PEs, the encoding or the schedule.
FixedRun run_fixed(const Network& network, const Quantised& quantised,
                   const SequenceValues<Value>& inputs, std::size_t streams, std::size_t steps);

}  // namespace esesim
