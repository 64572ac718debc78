#pragma once

#include "common/types.hpp"
#include "graph/graph.hpp"

/// The references' convolution and pooling of one image, compiled for each instruction set.
namespace esesim {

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
