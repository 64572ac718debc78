#pragma once

#include "common/statistics.hpp"
#include "config/design.hpp"
#include "netlist/board_result.hpp"

namespace esesim {

struct SparseResult {
  BoardResult board;
  Statistics statistics;
};

/// Builds the sparse engine on its board and runs it. Checks that the counters add up.
SparseResult simulate_sparse(const Design& design, const sparse::Setup& setup, MemoryImage image,
                             const std::vector<std::string>& state_names,
                             const Observers& observers);

/// Builds it with every channel, and calls `inspect` while it stands.
void elaborate_sparse(const Design& design, const std::function<void()>& inspect);

}  // namespace esesim
