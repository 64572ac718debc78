#pragma once

#include "compile/linker.hpp"
#include "config/design.hpp"

namespace esesim {

struct CompileOptions {
  const Stimulus* calibration = nullptr;  ///< what scales come from, if not the run's own input
  bool values = true;  ///< false if only timing matters: scales are then arbitrary
  Address base = 0;    ///< of the memory image
};

/// A network compiled for one design and one input, with all that is needed to check its run.
struct Compiled {
  Network network;  ///< pruned, with weights in every matrix, and with any bias columns
  std::size_t streams = 0;
  std::size_t steps = 0;
  SequenceValues<float> float_outputs;
  Quantised quantised;
  FixedInputs inputs;
  Executable executable;

  /// The output sequences, from the bytes of `executable.image.outputs`.
  [[nodiscard]] SequenceValues<Value> read_outputs(std::vector<Region> regions) const;
  /// Real values from fixed-point ones.
  [[nodiscard]] SequenceValues<float> to_float(const SequenceValues<Value>& outputs) const;
};

/// Prunes, calibrates on the float reference, quantises, encodes, schedules and links.
Compiled compile_sparse(const Network& network, const Stimulus& stimulus, const Design& design,
                        const CompileOptions& options = {});

}  // namespace esesim
