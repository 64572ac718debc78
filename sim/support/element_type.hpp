#pragma once

#include <cstdint>
#include <functional>
#include <istream>
#include <memory>
#include <span>
#include <string>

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
/// The type's name in NumPy and PyTorch.
std::string element_name(ElementType type);
/// Converts stored elements to floats. `bytes` holds as many elements as `values`, and is reordered
/// in place if it is big-endian.
void convert_elements(std::span<char> bytes, ElementType type, bool big_endian,
                      std::span<float> values);

/// Fills the span with the next bytes of a file, and returns how many there were.
using ByteReader = std::function<std::size_t(std::span<char>)>;
/// Reads on from where `file` stands, for at most `max_bytes`.
ByteReader byte_reader(std::shared_ptr<std::istream> file, std::uint64_t max_bytes = UINT64_MAX);

}  // namespace esesim
