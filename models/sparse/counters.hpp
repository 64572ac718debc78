#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "common/intervals.hpp"

namespace esesim::sparse {

/// What a PE does in a cycle.
enum PeState : std::uint8_t { idle, mac, filler, empty_column, wait_weights, wait_activation };
inline constexpr std::size_t pe_states = 6;
inline constexpr std::array<std::string_view, pe_states> pe_state_names = {
    "idle", "mac", "filler", "empty_column", "wait_weights", "wait_activation"};

/// Work on real streams.
struct Work {
  std::uint64_t macs = 0;
  std::uint64_t fillers = 0;
  std::uint64_t dense_macs = 0;  ///< of the same products without sparsity
};

/// The last run of one phase's product, in the first channel.
struct ProductCounters {
  Cycle issue_cycles = 0;
  Cycle fifo_full = 0;
};

/// Sums over hardware channels, but for the lists by PE and by phase, which are the first's.
struct ChannelCounters {
  std::array<std::uint64_t, pe_states> pe_cycles = {};
  /// The part of `wait_activation` in cycles in which another PE of the channel waits for weights.
  std::uint64_t starved_by_memory = 0;
  /// Over all products, the cycles that the PE with the most to do would need if it never waited.
  Cycle busiest_pe = 0;
  Work work;
  Work steady_work;  ///< in the timed loops, after the first step of each round
  std::uint64_t broadcasts = 0;
  Cycle fifo_full = 0;
  std::uint64_t fifo_level_sum = 0;  ///< over PEs and the cycles of products
  std::vector<Cycle> fullest_fifo;   ///< cycles of products, by the level of the fullest FIFO
  std::uint64_t pointer_reads = 0;   ///< both ends of a column, in one PE
  std::uint64_t sram_reads = 0;      ///< rows of on-chip entry memory
  std::array<std::uint64_t, 5> vector_elements = {};  ///< by stage
  std::uint64_t saturations = 0;
  std::vector<std::uint64_t> pe_entries;
  std::vector<ProductCounters> products;
  std::vector<std::uint64_t> phase_macs;  ///< on real streams, in all channels
};

/// The cycles at which one run of a phase passed each point.
struct PhaseTimes {
  Cycle start = 0;
  Cycle launch = 0;  ///< its constants and inputs are in place
  Cycle matrix_end = 0;
  Cycle vector_end = 0;
  Cycle end = 0;  ///< its results are in the output buffer
};

struct SchedulerCounters {
  Cycle initial = 0;  ///< fetching the program and its tables
  Cycle final = 0;    ///< writing the last results
  std::vector<Cycle> phase_cycles;
  std::vector<PhaseTimes> last_times;  ///< by phase

  // The phases' cycles again, by what the scheduler was waiting for.
  Cycle fetch = 0;
  Cycle matrix_and_vector = 0;
  Cycle matrix_only = 0;
  Cycle vector_only = 0;
  Cycle store = 0;
  /// The part of `fetch` and `store` that orders and barriers take with all data on hand.
  Cycle handshakes = 0;

  Cycle first_launch = 0;            ///< the cycles before any work could start
  std::vector<Intervals> step_ends;  ///< by loop: between the ends of its steps
};

struct Counters {
  ChannelCounters channels;
  SchedulerCounters scheduler;
  std::vector<Intervals> step_writes;  ///< by loop: between the last writes of its steps
};

}  // namespace esesim::sparse
