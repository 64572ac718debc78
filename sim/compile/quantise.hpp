#pragma once

#include <vector>

#include "common/requantise.hpp"
#include "common/types.hpp"
#include "compile/scales.hpp"
#include "workload/interface.hpp"

namespace esesim {

struct QuantisedMatrix {
  std::vector<Value> values;           ///< in the order of the float matrix's
  std::vector<std::int32_t> codebook;  ///< empty without one
  std::uint32_t codebook_start = 0;    ///< among the tables
};

/// The arithmetic of one node.
struct NodeFormat {
  Formula formula = {};  ///< for a vector unit

  // The rest is for a node that rounds once.
  std::array<double, 2> term_scales = {1, 1};  ///< these align the terms of a sum
  std::vector<float> bias = {};                ///< at the scale of the exact result
  int exact_fraction_bits = 0;
  Requantise requantise = {};
};

/// A graph's numbers as an engine holds them. In float32 it has only biases and tables.
struct Quantised {
  Precision precision;
  Scales scales;
  std::int32_t limit = 0;  ///< of the magnitude of a tensor's elements
  std::vector<QuantisedMatrix> matrices = {};
  std::vector<std::vector<Value>> constants = {};  ///< by tensor
  std::vector<NodeFormat> nodes = {};
  std::vector<std::int32_t> tables = {};  ///< codebooks, and the segments of activation tables
};

/// Weights round to the nearest. One that rounds to zero keeps its place in the matrix, and so its
/// entry. A matrix without weights, as in a run for timing alone, stays without.
Quantised quantise(const Graph& graph, const Ranges& ranges, const Precision& precision);

struct FixedInputs {
  SequenceValues<Value> values;
  std::uint64_t saturations = 0;
};

FixedInputs quantise_inputs(const Stimulus& stimulus, const Quantised& quantised);

/// Replaces each weight by the nearest of 2^`bits` values: zero, and shared values that k-means
/// finds from evenly spaced starts. Returns the codebook: zero, and then the shared values in
/// ascending order.
std::vector<std::int32_t> share_weights(std::vector<Value>& weights, unsigned bits);

}  // namespace esesim
