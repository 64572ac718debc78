#pragma once

#include "common/vector_math.hpp"
#include "compile/scales.hpp"
#include "sparse/params.hpp"

namespace esesim {

struct QuantisedMatrix {
  std::vector<Value> values;           ///< in the order of the float matrix's
  std::vector<std::int32_t> codebook;  ///< empty without one
  std::uint32_t codebook_start = 0;    ///< among the tables
};

/// A network's numbers in fixed point. They depend on the widths in the design, and on nothing
/// that sets its timing.
struct Quantised {
  Scales scales;
  std::int32_t limit = 0;  ///< of a vector element
  std::vector<QuantisedMatrix> matrices;
  std::vector<std::vector<Value>> constants;
  std::vector<std::vector<Formula>> formulas;  ///< [loop][node]
  std::vector<std::int32_t> tables;
};

/// Each matrix is scaled from its own range, and its weights round to the nearest. One that rounds
/// to zero keeps its place in the matrix, and so its entry.
Quantised quantise(const Network& network, const Ranges& ranges, const sparse::Params& params);

struct FixedInputs {
  SequenceValues<Value> values;
  std::uint64_t saturations = 0;
};
FixedInputs quantise_inputs(const Stimulus& stimulus, const Quantised& quantised);

}  // namespace esesim
