#pragma once

#include <bit>
#include <cstdint>
#include <cstring>

namespace esesim {

static_assert(std::endian::native == std::endian::little, "memory images are little-endian");

/// Fields are packed least significant bit first. One access touches four bytes, so a field has
/// at most 25 bits and a buffer needs this many spare bytes after its last field.
inline constexpr std::size_t bit_field_slack = 4;

inline std::uint32_t read_bits(const std::uint8_t* bytes, std::uint64_t position, unsigned width) {
  std::uint32_t word = 0;
  std::memcpy(&word, bytes + position / 8, sizeof word);
  return (word >> (position % 8)) & ((1U << width) - 1);
}

/// Sets a field whose bits are still zero.
inline void write_bits(std::uint8_t* bytes, std::uint64_t position, std::uint32_t field) {
  std::uint32_t word = 0;
  std::memcpy(&word, bytes + position / 8, sizeof word);
  word |= field << (position % 8);
  std::memcpy(bytes + position / 8, &word, sizeof word);
}

}  // namespace esesim
