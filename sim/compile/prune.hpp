#pragma once

#include "graph/graph.hpp"

namespace esesim {

/// Keeps the largest weights: `density` of each of `groups` interleaved sets of rows. One group is
/// plain pruning; one for each PE is ESE's load-balanced pruning. Earlier places win ties.
SparseMatrix prune_matrix(const SparseMatrix& weights, double density, std::size_t groups);

/// How an engine prunes.
struct PruneRule {
  std::optional<double> density;  ///< overrides each matrix's own
  std::size_t groups = 1;         ///< as for `prune_matrix`
  unsigned seed = 1;              ///< of synthetic weights
};

/// The graph with weights in every matrix: trained ones pruned, and synthetic ones made.
Graph prune(Graph graph, const PruneRule& rule);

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
