#include "support/element_type.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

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

std::string element_name(ElementType type) {
  constexpr std::array names = {"float16", "bfloat16", "float32", "float64", "int8",   "int16",
                                "int32",   "int64",    "uint8",   "uint16",  "uint32", "uint64"};
  return names.at(static_cast<std::size_t>(type));
}

void convert_elements(std::span<char> bytes, ElementType type, bool big_endian,
                      std::span<float> values) {
  const Converter& converter = converters.at(static_cast<std::size_t>(type));
  for (std::size_t i = 0; big_endian && i < values.size(); ++i) {
    std::ranges::reverse(bytes.subspan(i * converter.bytes, converter.bytes));
  }
  converter.convert(bytes.data(), values);
}

ByteReader byte_reader(std::shared_ptr<std::istream> file, std::uint64_t max_bytes) {
  return [file = std::move(file), max_bytes](std::span<char> bytes) mutable {
    const auto wanted = std::min<std::uint64_t>(bytes.size(), max_bytes);
    const auto got = static_cast<std::size_t>(
        file->read(bytes.data(), static_cast<std::streamsize>(wanted)).gcount());
    max_bytes -= got;
    return got;
  };
}

}  // namespace esesim
