#include "report/bottleneck.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "report/run_report.hpp"

namespace esesim {
namespace {

struct Cause {
  std::string name;
  double cycles;
  std::string words;
  std::string keys;  ///< empty where the loss comes with the number of PEs
};

/// A busy port or bus is a limit of bandwidth; waits behind an idle one are latency.
std::string memory_keys_to_try(const Design& design, const BoardResult& board) {
  const Ddr3Timing timing(design.ddr3);
  const double port_gbs = design.port.word_bytes() * design.clock_mhz / 1e3;
  double busiest_gbs = 0;
  for (const Ddr3Counters& memory : board.memories) {
    const auto bytes =
        static_cast<double>((memory.read_bursts + memory.write_bursts) * timing.burst_bytes);
    busiest_gbs =
        std::max(busiest_gbs, bytes * design.clock_mhz / 1e3 / static_cast<double>(board.cycles));
  }
  return busiest_gbs > std::min(port_gbs, timing.peak_gbs()) / 2
             ? "memory.port_bits and memory.bus_bits"
             : "buffers.entries, buffers.pointers, memory.fifo_words";
}

/// Useful work comes first.
std::vector<Cause> causes_of(const Design& design, const SparseResult& result) {
  using enum sparse::PeState;
  const sparse::SchedulerCounters& s = result.counters.scheduler;
  const auto per_pe = [&](sparse::PeState state) {
    return static_cast<double>(result.counters.channels.pe_cycles[state]) / design.sparse.pes /
           design.sparse.channels;
  };
  const double active = per_pe(mac) + per_pe(filler) + per_pe(empty_column) + per_pe(wait_weights) +
                        per_pe(wait_activation);
  // A PE that waits for weights keeps its FIFO full, which starves the others at any depth.
  const double starved = static_cast<double>(result.counters.channels.starved_by_memory) /
                         design.sparse.pes / design.sparse.channels;
  const bool shared_chain = design.sparse.chain == sparse::ChainLayout::shared;
  const bool channels_apart = design.sparse.skip_zeros && design.sparse.channels > 1;
  const char* balance_keys = design.prune.method == PruneMethod::balanced ? "" : "prune.method";
  return {
      {"mac", per_pe(mac), "", ""},
      {"filler", per_pe(filler), "filler entries", "bits.index"},
      {"empty_column", per_pe(empty_column), "columns with nothing for a PE", ""},
      {"queue", per_pe(wait_activation) - starved, "PEs starved of activations", "fifo_depth"},
      {"imbalance", static_cast<double>(s.matrix_and_vector + s.matrix_only) - active,
       channels_apart ? "PEs done before the slowest of any channel"
                      : "PEs done before the slowest",
       channels_apart ? "fewer channels" : balance_keys},
      {"vector", static_cast<double>(s.vector_only), "the vector chain",
       shared_chain ? "vector.lanes, vector.multipliers" : "pes"},
      {"memory", per_pe(wait_weights) + starved + static_cast<double>(s.fetch + s.store),
       "waiting for memory", memory_keys_to_try(design, result.board)},
      {"start_and_end", static_cast<double>(s.initial + s.final), "the first fetch and last write",
       "more steps"},
  };
}

}  // namespace

Bottleneck find_bottleneck(const Design& design, const SparseResult& result) {
  std::vector<Cause> causes = causes_of(design, result);
  const auto share = [&](const Cause& cause) {
    return percent(cause.cycles, static_cast<double>(result.board.cycles));
  };
  Bottleneck bottleneck;
  for (const Cause& cause : causes) {
    bottleneck.shares.push_back({cause.name, share(cause)});
  }
  std::ranges::stable_sort(causes.begin() + 1, causes.end(), std::greater(), &Cause::cycles);
  const auto describe = [&](const Cause& cause) {
    return fmt::format("{} ({:.0f}%; {})", cause.words, share(cause),
                       cause.keys.empty() ? "grows with pes" : "try " + cause.keys);
  };
  const bool compute_bound = share(causes[1]) < 10 && share(causes[0]) > 50;
  bottleneck.text = compute_bound
                        ? fmt::format("the multipliers ({:.0f}% of the time; try pes), then {}",
                                      share(causes[0]), describe(causes[1]))
                        : fmt::format("{}, then {}", describe(causes[1]), describe(causes[2]));
  return bottleneck;
}

}  // namespace esesim
