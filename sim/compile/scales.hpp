#pragma once

#include <cmath>

#include "graph/graph.hpp"

/// Every scale is a power of two: a number's value is its integer times 2^-`fraction bits`.
namespace esesim {

/// The numbers that an engine computes with. They set its values, and never its timing.
struct Precision {
  unsigned weight_bits = 16;
  unsigned activation_bits = 16;
  unsigned table_segments = 4096;
  unsigned codebook_bits = 0;  ///< 0: weights are not shared
  /// Each node is a whole layer, which is exact up to one rounding after its function. Otherwise
  /// each node is one operation of a vector unit, which rounds every term that it aligns.
  bool rounds_once = false;
  bool floating = false;  ///< weights and tensors are float32; this needs `rounds_once`
};

/// The largest magnitudes that a float run met.
struct Ranges {
  Ranges(const Graph& graph, float all)
      : tensors(graph.tensors.size(), all), before_function(graph.nodes.size(), all) {}

  std::vector<float> tensors;
  std::vector<float> before_function;  ///< of the input of each node's function, if that is a table
};

/// The fraction bits of each of a graph's tensors, sequences and matrices. In float32 all are 0.
struct Scales {
  std::vector<int> tensors;
  std::vector<int> sequences;
  std::vector<int> matrices;

  [[nodiscard]] int of(const View& view) const { return tensors[view.tensor]; }
};

/// The most fraction bits with which `range` still fits in `bits`.
int fraction_bits_for(double range, unsigned bits);
/// The same for a range that a float run met, with room for fixed-point values to stray beyond it.
int fraction_bits_with_headroom(double range, unsigned bits);

/// Fits weights and constants to their own values, and other tensors to their ranges. It then gives
/// up the fraction bits that no operation could fill.
Scales choose_scales(const Graph& graph, const Ranges& ranges, const Precision& precision);

/// The real numbers for which the fixed-point `numbers` stand.
template <class Number>
std::vector<float> to_reals(std::span<const Number> numbers, int fraction_bits) {
  const double step = std::ldexp(1.0, -fraction_bits);
  std::vector<float> reals(numbers.size());
  std::ranges::transform(numbers, reals.begin(),
                         [=](Number number) { return static_cast<float>(number * step); });
  return reals;
}

}  // namespace esesim
