#pragma once

#include "config/design.hpp"
#include "dense/counters.hpp"
#include "dense/setup.hpp"
#include "netlist/board_result.hpp"

namespace esesim {

struct DenseResult {
  BoardResult board;
  dense::Counters counters;
};

/// Builds a dense accelerator on its board and runs it. Checks that the counters add up.
DenseResult simulate_dense(const Design& design, const dense::Setup& setup, MemoryImage image,
                           std::vector<std::string> pass_names, const Observers& observers);

/// Builds it, and calls `inspect` while it stands.
void elaborate_dense(const Design& design, const dense::Setup& setup,
                     const std::function<void()>& inspect);

}  // namespace esesim
