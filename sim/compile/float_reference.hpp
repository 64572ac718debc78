#pragma once

#include "compile/interpreter.hpp"
#include "compile/quantise.hpp"

namespace esesim {

struct FloatRun {
  SequenceValues<float> outputs;
  Ranges ranges;
};

/// Runs a graph in loops, whose matrices all have weights, in float32. Refuses one that overflows.
/// With `tables`, functions come from those, as in float32 hardware, and `observer` sees the nodes
/// that use them.
FloatRun run_float(const Graph& graph, const Stimulus& stimulus, const Quantised* tables = nullptr,
                   const NodeObserver& observer = nullptr);

}  // namespace esesim
