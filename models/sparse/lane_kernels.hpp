#pragma once

#include <array>
#include <cstdint>

#include "common/aligned.hpp"
#include "sparse/counters.hpp"
#include "sparse/sums.hpp"

/// One cycle of all the PEs of a channel, as vector code. A PE is a lane of these arrays.
namespace esesim::sparse {

using Lanes = AlignedVector<std::int32_t>;

/// Lane arrays are padded to the widest vector.
inline constexpr std::size_t lane_multiple = 16;
constexpr std::size_t padded_lanes(std::size_t pes) { return round_up(pes, lane_multiple); }

/// What the PEs issued in one cycle. A filler has weight 0; so has a lane that issued nothing, and
/// its own number for a row.
struct Issue {
  explicit Issue(std::size_t lanes) : weight(lanes), row(lanes), place(lanes) {}
  Lanes weight;
  Lanes row;    ///< of the matrix
  Lanes place;  ///< of the activation in the FIFOs
};

/// SpmatRead's registers, an element for each PE, and its inputs in this cycle.
struct IssueLanes {
  std::int32_t pes = 0;
  std::int32_t lanes = 0;
  std::int32_t* released = nullptr;  ///< broadcasts finished, so also the number of the current one
  std::int32_t* address = nullptr;   ///< stream row of the next entry
  std::int32_t* end = nullptr;       ///< stream row at which the column ends
  std::int32_t* row = nullptr;       ///< matrix row of the last entry
  std::int32_t* state = nullptr;     ///< a `PeState`
  std::int32_t* entries = nullptr;   ///< issued in this product
  std::int32_t* sram_row = nullptr;  ///< last read; null unless weights are on chip

  const std::int32_t* starts = nullptr;  ///< [place][lane], from PtrRead
  const std::int32_t* ends = nullptr;
  std::int32_t place_mask = 0;
  std::int32_t depth = 0;
  std::int32_t oldest = 0;  ///< the broadcast that the slowest PE is on
  std::int32_t looked = 0;  ///< broadcasts whose pointers are known
  std::int32_t total = 0;   ///< broadcasts in the product, once that is known
  bool pointers_late = false;

  const std::uint8_t* bytes = nullptr;  ///< the weight buffer
  std::uint32_t byte_mask = 0;
  std::uint32_t first_bit = 0;  ///< of the product, modulo 2^32
  std::int32_t arrived_rows = 0;
  std::int32_t index_bits = 0;
  std::int32_t code_bits = 0;
  std::int32_t sram_shift = 0;             ///< log2 of the width of the entry memory
  const std::int32_t* codebook = nullptr;  ///< null if entries hold weights
};

struct IssueSummary {
  // Running totals.
  std::array<std::uint64_t, pe_states> pe_cycles = {};
  std::uint64_t releases = 0;
  std::uint64_t sram_reads = 0;
  // Of the last cycle.
  bool worked = false;
  bool oldest_released = false;  ///< by every PE
};

struct LaneKernels {
  /// Lets every PE take a column if it needs one, and issue an entry if it can.
  void (*issue)(const IssueLanes& lanes, Issue& issue, IssueSummary& summary);
  /// Adds weight x activation into the row's sum, for every stream.
  void (*accumulate)(const Issue& issue, const std::int32_t* activations, const Sums& sums);
  /// Moves the sums of some rows out, and leaves zeros.
  void (*drain)(const Sums& sums, std::size_t first, std::size_t rows, std::int64_t* out);
  /// Unpacks `pes` pointers of `bits` bits from a ring, and adds `base` to each.
  void (*unpack_pointers)(const std::uint8_t* ring, std::uint64_t byte_mask,
                          std::uint64_t first_bit, unsigned bits, std::size_t pes,
                          std::int32_t base, std::int32_t* out);
};

/// The fastest kernels on this CPU.
LaneKernels lane_kernels();

}  // namespace esesim::sparse
