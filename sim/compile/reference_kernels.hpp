#pragma once

#include <span>

#include "common/vector_math.hpp"
#include "compile/difference.hpp"
#include "workload/network.hpp"

/// The references' inner loops, compiled for each instruction set. Every stream's arithmetic is
/// done in one order, so results do not depend on the CPU or on the number of streams.
namespace esesim {

/// y = A x, with x as [column][stream] and y as [row][stream].
void float_product(const SparseMatrix& matrix, const float* x, std::size_t streams, float* y);
/// The same for some rows, with `weights` in the order of the matrix's values.
void fixed_product(const SparseMatrix& pattern, const Value* weights, std::size_t first_row,
                   std::size_t rows, const Value* x, std::size_t streams, std::int64_t* y);

/// A node that is a sum, maximum, multiply or activate.
void float_elementwise(const Node& node, const std::array<const float*, most_terms>& terms,
                       std::size_t count, float* result);

/// NaN counts as larger than infinity.
float largest_magnitude(std::span<const float> values);

/// Rounds `values` x 2^`fraction_bits` to the nearest, and saturates. Returns the saturations.
std::size_t to_fixed(std::span<const float> values, int fraction_bits, std::int32_t limit,
                     Value* fixed);

/// Of `fixed` x 2^-`fraction_bits` from `exact`.
Difference difference(std::span<const Value> fixed, int fraction_bits,
                      std::span<const float> exact);

}  // namespace esesim
