#pragma once

#include <algorithm>

#include "common/statistics.hpp"
#include "config/design.hpp"
#include "dense/setup.hpp"
#include "netlist/board_result.hpp"

namespace esesim {

/// One pass's share of the statistics, for the figures that are derived from them.
struct PassCounts {
  PassCounts(const Statistics& statistics, std::size_t pass);

  std::uint64_t macs, sweeps, read_bytes, written_bytes;
  Cycle busy, start, wait_input, wait_output;  ///< the engine's states
  Cycle load_cycles, post_cycles;

  /// The cycles in which the engine waited for nothing.
  [[nodiscard]] Cycle working_cycles() const { return busy + start; }
  /// Those of the busiest of the loader, the engine and the post unit, which work side by side.
  [[nodiscard]] Cycle own_cycles() const {
    return std::max({working_cycles(), load_cycles, post_cycles});
  }
};

struct DenseResult {
  BoardResult board;
  Statistics statistics;
  std::vector<PassCounts> passes = {};

  [[nodiscard]] std::size_t images() const { return statistics.list("image_ends").size(); }
};

/// Builds a dense accelerator on its board and runs it. Checks that the counters add up.
DenseResult simulate_dense(const Design& design, const dense::Setup& setup, MemoryImage image,
                           std::vector<std::string> pass_names, const Observers& observers);

/// Builds it, and calls `inspect` while it stands.
void elaborate_dense(const Design& design, const dense::Setup& setup,
                     const std::function<void()>& inspect);

}  // namespace esesim
