#pragma once

#include <array>
#include <cstdint>

#include "common/aligned.hpp"
#include "common/types.hpp"
#include "sparse/pe_state.hpp"
#include "sparse/sums.hpp"

/// One cycle of all the PEs of a channel, as vector code. A PE is a lane of these arrays.
namespace esesim::sparse {

using Lanes = AlignedVector<std::int32_t>;

/// Lane arrays are padded to the widest vector.
inline constexpr std::size_t lane_multiple = 16;
constexpr std::size_t padded_lanes(std::size_t pes) { return round_up(pes, lane_multiple); }

/// What the PEs issued in one cycle. A filler has weight 0. A lane that issued nothing has weight 0
/// too, and its own number for a row.
struct Issue {
  explicit Issue(std::size_t lanes) : weight(lanes), row(lanes), place(lanes) {}
  Lanes weight;
  Lanes row;    ///< of the matrix
  Lanes place;  ///< of the activation in the FIFOs
};

/// A PE counts its cycles in one word, with a field for each `PeState`, which is emptied into the
/// 64-bit counters before any field can overflow.
inline constexpr std::int32_t tally_bits = 5;
inline constexpr std::int32_t tally_cycles = (1 << tally_bits) - 1;
constexpr std::int32_t tick_of(PeState state) { return 1 << (tally_bits * state); }

/// SpmatRead's registers, an element for each PE, and its inputs in this cycle.
struct IssueLanes {
  std::int32_t* released = nullptr;  ///< broadcasts finished; INT32_MAX in lanes without a PE
  std::int32_t* address = nullptr;   ///< stream row of the next entry
  std::int32_t* end = nullptr;       ///< stream row at which the column ends
  std::int32_t* row = nullptr;       ///< matrix row of the last entry
  std::int32_t* tick = nullptr;      ///< what the last cycle added to the tally
  std::int32_t* tally = nullptr;
  std::int32_t* sram_row = nullptr;  ///< last read; null unless weights are on chip
  std::int32_t pes = 0;
  std::int32_t lanes = 0;

  // The FIFOs.
  const std::int32_t* starts = nullptr;  ///< [pointer place][lane], from PtrRead
  const std::int32_t* ends = nullptr;
  std::int32_t pointer_places = 0;
  std::int32_t place_mask = 0;
  std::int32_t oldest = 0;        ///< the broadcast that the slowest PE is on
  std::int32_t looked = 0;        ///< broadcasts whose pointers are known
  std::int32_t total = 0;         ///< broadcasts in the product, once that is known
  std::int32_t starved_tick = 0;  ///< what a PE without a column is waiting for

  // The weight buffer.
  const std::uint8_t* bytes = nullptr;
  const std::int32_t* codebook = nullptr;  ///< null if entries hold weights
  std::uint32_t byte_mask = 0;
  std::uint32_t first_bit = 0;  ///< of the product, modulo 2^32
  std::int32_t arrived_rows = 0;

  // The format of an entry.
  std::int32_t entry_bits = 0;
  std::int32_t row_bits = 0;
  std::int32_t index_mask = 0;
  std::int32_t bits_above_entry = 0;  ///< in a 32-bit lane
  std::int32_t bits_beside_code = 0;
  std::int32_t codes = 0;
  std::int32_t sram_shift = 0;  ///< log2 of the width of the entry memory
};

/// What the FIFOs hold, as [place][stream].
struct Activations {
  const std::int32_t* values = nullptr;
  std::int32_t places = 0;
};

struct IssueSummary {
  // Running totals.
  std::array<std::uint64_t, pe_states> pe_cycles = {};
  std::uint64_t starved_by_memory = 0;
  std::uint64_t releases = 0;
  std::uint64_t sram_reads = 0;
  // Of the last cycle.
  bool worked = false;
  bool oldest_released = false;  ///< by every PE
};

struct LaneKernels {
  /// Lets every PE take a column if it needs one, and issue an entry if it can.
  void (*issue)(const IssueLanes& lanes, Issue& issue, IssueSummary& summary);
  /// Moves the tallies into the summary, and each PE's count of entries.
  void (*empty_tallies)(std::int32_t* tallies, std::size_t pes, std::uint64_t* entries,
                        IssueSummary& summary);
  /// Adds weight x activation into the row's sum, for every stream.
  void (*accumulate)(const Issue& issue, const Activations& activations, const Sums& sums);
  /// Moves the sums of some rows out, and leaves zeros.
  void (*drain)(const Sums& sums, std::size_t first, std::size_t rows, std::int64_t* out);
  /// Unpacks `pes` pointers of `bits` bits from a ring, and adds `base` to each.
  void (*unpack_pointers)(const std::uint8_t* ring, std::uint64_t byte_mask,
                          std::uint64_t first_bit, unsigned bits, std::size_t pes,
                          std::int32_t base, std::int32_t* out);
};

/// The fastest kernels on this CPU. Only `issue` depends on the depth.
LaneKernels lane_kernels(std::size_t fifo_depth = 1);

}  // namespace esesim::sparse
