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

}  // namespace esesim
