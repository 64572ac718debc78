#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

namespace esesim {

/// How the numbers of an array file are stored.
enum class ElementType : std::uint8_t {
  float16,
  bfloat16,
  float32,
  float64,
  int8,
  int16,
  int32,
  int64,
  uint8,
  uint16,
  uint32,
  uint64
};

std::size_t element_bytes(ElementType type);

/// Fills the span with the next bytes of a file, and returns how many there were.
using ByteReader = std::function<std::size_t(std::span<char>)>;

/// Reads `count` numbers as floats. Memory grows with the data that is really there, whatever a
/// header claimed; a file that ends early is refused.
std::vector<float> read_elements(const ByteReader& read, ElementType type, std::size_t count,
                                 bool big_endian = false);

}  // namespace esesim
