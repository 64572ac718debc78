#include "dense/numbers.hpp"

#include <algorithm>
#include <cstring>
#include <vector>

namespace esesim::dense {
namespace {

/// Rounds to the nearest integer, halves to even, and saturates at `limit`.
std::uint64_t rescale_sums(const Finish& rule, double limit, std::span<const Sum> exact,
                           Operand* values) {
  constexpr double rounder = 0x1.8p52;
  std::uint64_t saturations = 0;
  for (std::size_t i = 0; i < exact.size(); ++i) {
    const double rounded = (exact[i] * rule.scale + rounder) - rounder;
    const double clipped = std::min(std::max(rounded, rule.low), rule.high);
    const double held = std::min(std::max(clipped, -limit), limit);
    saturations += held != clipped ? 1 : 0;
    values[i] = static_cast<Operand>(held);
  }
  return saturations;
}

std::uint64_t through_table(const Finish& rule, const std::int32_t* tables,
                            std::span<const Sum> exact, Operand* values) {
  std::uint64_t saturations = rescale_sums(rule, INT16_MAX, exact, values);
  std::vector<Value> fixed(values, values + exact.size());
  const std::vector<Value> counted(exact.size(), 1);
  saturations += element_kernel(rule.table)(rule.table, {.terms = {fixed.data()},
                                                         .tables = tables,
                                                         .counted = counted.data(),
                                                         .result = fixed.data(),
                                                         .count = fixed.size()});
  std::ranges::transform(
      fixed, values, [&](Value value) { return static_cast<Operand>(value * rule.table_scale); });
  return saturations;
}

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

std::uint64_t finish(const Finish& rule, const std::int32_t* tables, std::span<const Sum> exact,
                     Operand* values) {
  if (rule.table.operation != Operation::none) {
    return through_table(rule, tables, exact, values);
  }
  if (rule.limit > 0) {
    return rescale_sums(rule, rule.limit, exact, values);
  }
  std::ranges::transform(exact, values, [&](Sum value) {
    return static_cast<Operand>(std::min(std::max(value, rule.low), rule.high));
  });
  return 0;
}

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
