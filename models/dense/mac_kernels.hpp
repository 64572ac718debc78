#pragma once

#include <cstddef>

#include "dense/numbers.hpp"

/// The multiply-adds of one pixel in one cycle, compiled for each instruction set.
namespace esesim::dense {

/// Output map m takes x[t] x w[t][m] for each term t or, if depthwise, x[t][m] x w[t][m].
struct Products {
  const Operand* x = nullptr;
  const Operand* w = nullptr;
  std::size_t terms = 0;
  std::size_t pitch = 0;  ///< output maps, padded
};

struct MacKernels {
  /// Adds the products to `sums`, exactly.
  void (*fixed)(const Products&, Sum* sums);
  /// Adds each product to its own running sum in `lanes`, [term][map].
  void (*float32)(const Products&, float* lanes);
  /// Adds the running sums to `sums` in the order of the terms, and clears them.
  void (*collect)(const Products&, float* lanes, Sum* sums);
};

MacKernels mac_kernels(bool depthwise);

}  // namespace esesim::dense
