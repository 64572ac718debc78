#pragma once

#include <array>
#include <vector>

#include "dense/numbers.hpp"
#include "dense/params.hpp"
#include "workload/cnn.hpp"

namespace esesim::dense {

/// The largest magnitudes in a float run.
struct MapRanges {
  std::vector<float> maps;
  std::vector<float> before_function;  ///< of each layer
};

struct LayerFormat {
  std::array<double, 2> term_scales = {1, 1};  ///< of an addition
  int result_fraction_bits = 0;                ///< of the exact results, before `finish`
  Finish finish;
};

/// The number formats of a network. Scales are powers of two, one for each map and each layer's
/// weights; in float32 they are all 1.
struct Formats {
  bool fixed = false;
  std::vector<int> fraction_bits;  ///< of each map
  std::vector<LayerFormat> layers;
  std::vector<std::int32_t> tables;
};

/// Fits the scales to `ranges`, and replaces the weights and biases by the hardware's. A layer
/// without weights keeps none.
Formats quantise(Cnn& cnn, const MapRanges& ranges, const Params& params);

/// Rounds `values` x 2^`fraction_bits` to integers of `bits` bits. Returns the saturations.
std::uint64_t round_to_fixed(std::span<float> values, int fraction_bits, unsigned bits);

}  // namespace esesim::dense
