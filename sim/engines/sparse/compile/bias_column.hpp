#pragma once

#include "graph/graph.hpp"

namespace esesim {

/// Moves biases into their matrices, as EIE has them: one more column, fed with 1. The vector that
/// the matrix multiplies grows by an element, which a first loop of one step sets.
///
/// A bias moves if it is added to a product that nothing else reads, and whose input ends where its
/// tensor does. Any other stays with the adder tree. Every matrix must have weights.
void add_bias_columns(Graph& graph);

}  // namespace esesim
