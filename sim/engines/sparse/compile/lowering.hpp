#pragma once

#include "graph/graph.hpp"

/// The passes that rewrite a graph into what the sparse engine can run. Pruning comes between
/// `lower_to_products` and `add_bias_columns`.
namespace esesim {

/// The graph as loops of products and vector operations, which is all that the sparse engine can
/// do. A convolution becomes a loop over its output pixels, with one product for each. `seed` is
/// for the synthetic weights that must be made to know a matrix's pattern.
Graph lower_to_products(const Graph& graph, unsigned seed);

/// The matrix of a lowered convolution: a row for each output map, and a column for each value of a
/// window, as [kernel row][kernel column][input map]. With groups, a row is zero outside its own
/// input maps.
Matrix filter_matrix(const Graph& cnn, const Node& node, unsigned seed);

/// Moves biases into their matrices, as EIE has them: one more column, fed with 1. The vector that
/// the matrix multiplies grows by an element, which a first loop of one step sets.
///
/// A bias moves if it is added to a product that nothing else reads, and whose input ends where its
/// tensor does. Any other stays with the adder tree. Every matrix must have weights.
void add_bias_columns(Graph& graph);

}  // namespace esesim
