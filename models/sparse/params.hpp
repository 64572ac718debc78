#pragma once

#include <algorithm>
#include <cstdint>

#include "common/types.hpp"
#include "memory/params.hpp"
#include "sparse/formats/csc/entry.hpp"

namespace esesim::sparse {

/// How weights are stored. Each format has a folder in formats/.
enum class FormatKind : std::uint8_t { csc };

/// Where data waits before the PEs use it.
enum class Placement : std::uint8_t { dram, on_chip };

/// One vector chain for a channel, as in ESE, or a lane of it in every PE, as in EIE.
enum class ChainLayout : std::uint8_t { shared, per_pe };

/// The sizes of each PE's own memories, where 0 is as much as the workload needs. They affect the
/// cost but not the timing.
struct SramSizes {
  unsigned entry_kib = 0;
  unsigned pointer_kib = 0;
  unsigned vector_kib = 0;
};

/// The parameters of the hardware. ESE and EIE are two settings of them.
struct Params {
  unsigned channels = 32;
  unsigned pes = 32;
  unsigned fifo_depth = 8;
  bool skip_zeros = false;
  bool bias_column = false;  ///< A bias is one more column of its matrix, fed with 1.
  FormatKind format_kind = FormatKind::csc;
  EntryFormat format;
  unsigned activation_bits = 16;

  unsigned buffer_entries = 512;   ///< The depth of each half of SpmatRead's buffer.
  unsigned buffer_pointers = 512;  ///< The depth of each half of PtrRead's buffer.
  Placement weights = Placement::dram;
  Placement vectors = Placement::dram;  ///< These are the inputs and outputs.
  unsigned sram_bits = 64;              ///< The width of a PE's on-chip entry memory.
  SramSizes sram;

  ChainLayout chain = ChainLayout::shared;
  unsigned chain_lanes = 1;
  unsigned multipliers = 16;  ///< The two ElemMul units have half of these each.
  unsigned table_segments = 4096;

  [[nodiscard]] unsigned vector_lanes() const {
    return chain == ChainLayout::per_pe ? pes : chain_lanes;
  }
  [[nodiscard]] unsigned elem_mul_lanes() const {
    return chain == ChainLayout::per_pe ? pes : std::min(chain_lanes, multipliers / 2);
  }
  /// The bits in one row of a stream, which has an entry or a pointer for every PE.
  [[nodiscard]] std::uint64_t entry_row_bits() const {
    return std::uint64_t{pes} * format.entry_bits();
  }
  [[nodiscard]] std::uint64_t pointer_row_bits() const {
    return std::uint64_t{pes} * format.pointer_bits;
  }
};

/// The hardware in its surroundings, and how to simulate it.
struct Setup {
  Params params;
  double clock_mhz = 200;
  DmaParams port;
  bool ideal_memory = false;  ///< This lifts the limits of ports, DMA and buffers.
  bool fold = true;           ///< One module may simulate all channels, if they do the same.
  bool values = true;         ///< If false, only the timing is simulated.

  /// Weights, pointers and constants are all on hand from the start.
  [[nodiscard]] bool weights_resident() const {
    return ideal_memory || params.weights == Placement::on_chip;
  }
  [[nodiscard]] bool vectors_resident() const {
    return ideal_memory || params.vectors == Placement::on_chip;
  }
};

/// The hardware channels that one `Channel` module simulates. Each array of that module has one
/// value for each of them, as its innermost index.
struct Slice {
  std::size_t index = 0;  ///< The number of the module.
  std::size_t width = 1;

  [[nodiscard]] std::size_t first() const { return index * width; }
  /// How many of them have a stream, when the first `streams` channels do.
  [[nodiscard]] std::size_t live(std::size_t streams) const {
    return std::min(width, streams - std::min(streams, first()));
  }
};

/// The first memory holds weights and takes results; the second holds all else.
inline constexpr std::uint32_t weight_port = 0;
inline constexpr std::uint32_t vector_port = 1;
inline constexpr std::size_t memory_ports = 2;

}  // namespace esesim::sparse
