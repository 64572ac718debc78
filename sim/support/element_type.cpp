#include "support/element_type.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>

#include "support/error.hpp"

namespace esesim {
namespace {

struct Float16 {
  std::uint16_t bits;
  explicit operator float() const {
    // Shifted into a float's fields, the value is too small by the difference of the two biases.
    const std::uint32_t magnitude = (bits & 0x7fffU) << 13U;
    const float value = (bits & 0x7c00U) == 0x7c00U ? std::bit_cast<float>(magnitude | 0x7f800000U)
                                                    : std::bit_cast<float>(magnitude) * 0x1p112F;
    return (bits & 0x8000U) != 0 ? -value : value;
  }
};

struct Bfloat16 {
  std::uint16_t bits;
  explicit operator float() const { return std::bit_cast<float>(std::uint32_t{bits} << 16U); }
};

struct Converter {
  std::size_t bytes;
  void (*convert)(const char* from, std::span<float> to);
};

template <class T>
constexpr Converter converter_for() {
  return {sizeof(T), [](const char* from, std::span<float> to) {
            for (std::size_t i = 0; i < to.size(); ++i) {
              T value;
              std::memcpy(&value, from + i * sizeof(T), sizeof(T));
              to[i] = static_cast<float>(value);
            }
          }};
}

constexpr std::array converters = {
    converter_for<Float16>(),       converter_for<Bfloat16>(),      converter_for<float>(),
    converter_for<double>(),        converter_for<std::int8_t>(),   converter_for<std::int16_t>(),
    converter_for<std::int32_t>(),  converter_for<std::int64_t>(),  converter_for<std::uint8_t>(),
    converter_for<std::uint16_t>(), converter_for<std::uint32_t>(), converter_for<std::uint64_t>()};

}  // namespace

std::size_t element_bytes(ElementType type) {
  return converters.at(static_cast<std::size_t>(type)).bytes;
}

std::vector<float> read_elements(const ByteReader& read, ElementType type, std::size_t count,
                                 bool big_endian) {
  constexpr std::size_t chunk_elements = 1U << 14U;
  const Converter& converter = converters.at(static_cast<std::size_t>(type));
  std::vector<char> chunk(std::min(count, chunk_elements) * converter.bytes);
  std::vector<float> values;
  while (values.size() < count) {
    const std::size_t done = values.size();
    const std::size_t more = std::min(chunk_elements, count - done);
    const std::size_t got = read(std::span(chunk).first(more * converter.bytes)) / converter.bytes;
    if (got < more) {
      refuse("the file is truncated: it ends after {} of {} values", done + got, count);
    }
    for (std::size_t i = 0; big_endian && i < more; ++i) {
      std::ranges::reverse(std::span(chunk).subspan(i * converter.bytes, converter.bytes));
    }
    if (done + more > values.capacity()) {
      values.reserve(std::min(count, 64 * (done + more)));
    }
    values.resize(done + more);
    converter.convert(chunk.data(), std::span(values).subspan(done));
  }
  return values;
}

}  // namespace esesim
