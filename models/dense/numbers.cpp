#include "dense/numbers.hpp"

#include <algorithm>
#include <cstring>
#include <vector>

namespace esesim::dense {
namespace {

template <class Stored>
void encode_as(std::span<const Operand> values, std::uint8_t* bytes) {
  for (std::size_t i = 0; i < values.size(); ++i) {
    const auto stored = static_cast<Stored>(values[i]);
    std::memcpy(bytes + i * sizeof stored, &stored, sizeof stored);
  }
}

template <class Stored>
void decode_as(const std::uint8_t* bytes, std::size_t count, Operand* values, std::size_t stride) {
  for (std::size_t i = 0; i < count; ++i) {
    Stored stored{};
    std::memcpy(&stored, bytes + i * sizeof stored, sizeof stored);
    values[i * stride] = stored;
  }
}

}  // namespace

void encode(std::span<const Operand> values, unsigned bytes_each, std::uint8_t* bytes) {
  if (bytes_each == 1) {
    encode_as<std::int8_t>(values, bytes);
  } else if (bytes_each == 2) {
    encode_as<std::int16_t>(values, bytes);
  } else {
    encode_as<float>(values, bytes);
  }
}

void decode(const std::uint8_t* bytes, unsigned bytes_each, std::size_t count, Operand* values,
            std::size_t stride) {
  if (bytes_each == 1) {
    decode_as<std::int8_t>(bytes, count, values, stride);
  } else if (bytes_each == 2) {
    decode_as<std::int16_t>(bytes, count, values, stride);
  } else {
    decode_as<float>(bytes, count, values, stride);
  }
}

}  // namespace esesim::dense
