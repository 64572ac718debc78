#pragma once

#include <algorithm>
#include <bit>

#include "common/types.hpp"
#include "memory/params.hpp"

namespace esesim {

/// What one request moves: a power of two of bytes, from a multiple of that size. Memory
/// controllers assume this shape, and at up to 4 KiB it cannot cross a page, which AXI forbids.
struct AlignedBlock {
  Address address = 0;
  std::uint64_t bytes = 0;

  [[nodiscard]] Address end() const { return address + bytes; }
};

/// No request crosses a page of this size.
inline constexpr std::uint64_t bus_page_bytes = 4096;

/// The longest block that a port asks for, if its memory sets no lower limit.
inline std::uint64_t longest_block(const DmaParams& port) {
  const std::uint64_t words = std::bit_floor(std::min(port.burst_words, port.fifo_words));
  return std::min(words * port.word_bytes(), bus_page_bytes);
}

/// The first block of a write to [first, end), no longer than `limit`, which is a power of two.
/// It holds no other bytes, since a target need not support byte enables.
inline AlignedBlock first_block_within(Address first, Address end, std::uint64_t limit) {
  const std::uint64_t alignment = std::uint64_t{1} << std::countr_zero(first | limit);
  return {first, std::min(alignment, std::bit_floor(end - first))};
}

/// The first block of a read of [first, end). Memory is read in lines of `line` bytes, a power of
/// two up to `limit`. So that no line is fetched twice, the block may hold unwanted bytes of the
/// lines that the range touches.
inline AlignedBlock first_block_around(Address first, Address end, std::uint64_t limit,
                                       std::uint64_t line) {
  const AlignedBlock lines =
      first_block_within(first & ~(line - 1), (end + line - 1) & ~(line - 1), limit);
  // Of those lines, take the smallest aligned block that still holds the wanted bytes.
  const Address last = std::min(end, lines.end()) - 1;
  const std::uint64_t bytes = std::uint64_t{1} << std::bit_width(first ^ last);
  return {first & ~(bytes - 1), bytes};
}

}  // namespace esesim
