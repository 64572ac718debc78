#pragma once

#include "config/design.hpp"
#include "workload/network.hpp"

namespace esesim {

/// Keeps the largest weights: `density` of each of `groups` interleaved sets of rows. One group is
/// plain pruning; one for each PE is ESE's load-balanced pruning. Earlier places win ties.
SparseMatrix prune_matrix(const SparseMatrix& weights, double density, std::size_t groups);

/// The network with weights in every matrix: trained ones pruned, synthetic ones made.
Network prune(Network network, const Design& design);

}  // namespace esesim
