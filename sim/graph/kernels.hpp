#pragma once

#include <span>

#include "common/types.hpp"
#include "graph/difference.hpp"
#include "graph/graph.hpp"
#include "graph/operators.hpp"

/// The references' inner loops, compiled for each instruction set. Every stream's arithmetic is
/// done in one order, so results do not depend on the CPU or on the number of streams.
namespace esesim {

/// y = A x, with x as [column][stream] and y as [row][stream].
void float_product(const SparseMatrix& matrix, const float* x, std::size_t streams, float* y);
/// The same for some rows, with `weights` in the order of the matrix's values.
void fixed_product(const SparseMatrix& pattern, const Value* weights, std::size_t first_row,
                   std::size_t rows, const Value* x, std::size_t streams, std::int64_t* y);

/// A node that is a sum, a maximum or a multiplication.
void float_elementwise(const Node& node, const NodeValues<float>& values);
/// `results` may be `values` itself.
void apply_function(const Function& function, std::span<const float> values, float* results);

/// NaN counts as larger than infinity.
float largest_magnitude(std::span<const float> values);

/// Rounds `values` x 2^`fraction_bits` to the nearest, and saturates. Returns the saturations.
std::size_t to_fixed(std::span<const float> values, int fraction_bits, std::int32_t limit,
                     Value* fixed);

/// Of `fixed` x 2^-`fraction_bits` from `exact`.
Difference difference(std::span<const Value> fixed, int fraction_bits,
                      std::span<const float> exact);

// The references' convolution and pooling of one image, compiled for each instruction set.

/// Computes a node that has a window, with its bias but not its function. A convolution's `weights`
/// are dense, and a pooling has none. A pooling's window that lies wholly in the padding gives 0.
///
/// Floats are summed in one order on every CPU: each pair of an input and an output map sums its
/// taps row by row, and those sums are added in the order of the input maps.
void slide_window(const Node& node, const float* weights, std::span<const float> bias,
                  const float* input, std::span<double> results);
/// The same in fixed point, where sums are exact.
void slide_window(const Node& node, const Value* weights, std::span<const float> bias,
                  const Value* input, std::span<double> results);

}  // namespace esesim
