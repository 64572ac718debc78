#pragma once

#include "graph/graph.hpp"

namespace esesim {

/// Seeded weights at `density`, with the same density in each of `groups` interleaved sets of rows.
///
/// Every row has its own fixed ranking of weights, and only how many of them it keeps depends on
/// `groups`: designs with different PE counts see the same source weights, pruned their own way.
SparseMatrix synthesise_matrix(const Matrix& matrix, double density, std::size_t groups,
                               unsigned seed);

/// A convolution's weights with their zeros: its own, or seeded ones that keep its output about as
/// large as its input.
std::shared_ptr<const SparseMatrix> dense_weights(const Graph& graph, const Node& node,
                                                  unsigned seed);

/// The weights that `density` keeps of the rows `group`, `group + groups`, ... of a matrix.
std::size_t kept_in_group(std::size_t rows, std::size_t columns, double density, std::size_t group,
                          std::size_t groups);

}  // namespace esesim
