#pragma once

#include "compile/interpreter.hpp"
#include "compile/quantise.hpp"

namespace esesim {

/// Runs a graph in loops, whose matrices all have weights, in float32. Refuses one that overflows.
class FloatReference {
 public:
  /// With `tables`, functions come from those, as in float32 hardware, and `observer` sees the
  /// nodes that use them.
  explicit FloatReference(const Graph& graph, const Quantised* tables = nullptr,
                          NodeObserver observer = nullptr);

  /// Runs the next of a run's chunks, and returns its part of the output sequences.
  SequenceValues<float> run(const Chunk& chunk, const SequenceValues<float>& inputs);

  Ranges ranges;  ///< of all that it has run

 private:
  void compute(std::size_t index, const NodeValues<float>& values);

  const Graph& graph_;
  const Quantised* tables_;
  NodeObserver observer_;
  Interpreter<float> interpreter_;
};

}  // namespace esesim
