#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "common/requantise.hpp"

/// The dense engines' numbers, and the kernels that do the multiply-adds of one pixel in one cycle.
namespace esesim::dense {

/// A weight or a value of a map: a float32, or the integer of a fixed-point number, which a float
/// holds exactly. One set of buffers thus serves both formats.
using Operand = float;
/// A sum of products. A fixed-point one is an exact integer; a float32 one is rounded at each step.
using Sum = double;

/// In memory a number of 1 or 2 bytes is an integer, and one of 4 a float32.
void encode(std::span<const Operand> values, unsigned bytes_each, std::uint8_t* bytes);
/// The values are put `stride` apart.
void decode(const std::uint8_t* bytes, unsigned bytes_each, std::size_t count, Operand* values,
            std::size_t stride = 1);

// The multiply-adds of one pixel in one cycle, compiled for each instruction set.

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
