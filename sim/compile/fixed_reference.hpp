#pragma once

#include "compile/interpreter.hpp"
#include "compile/quantise.hpp"

namespace esesim {

struct FixedRun {
  SequenceValues<Value> outputs;
  std::uint64_t saturations = 0;
};

/// What the hardware must compute, to the bit. It works from the plain matrices, and knows nothing
/// of how an engine stores or schedules them. `observer` sees every node that computes.
FixedRun run_fixed(const Graph& graph, const Quantised& quantised,
                   const SequenceValues<Value>& inputs, std::size_t streams, std::size_t steps,
                   const NodeObserver& observer = nullptr);

}  // namespace esesim
