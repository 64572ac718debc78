#include "common/requantise.hpp"

#include <algorithm>
#include <vector>

namespace esesim {
namespace {

std::uint64_t round_and_saturate(const Requantise& rule, double limit,
                                 std::span<const double> exact, float* values) {
  constexpr double rounder = 0x1.8p52;  // adding it leaves no fraction, and rounds halves to even
  std::uint64_t saturations = 0;
  for (std::size_t i = 0; i < exact.size(); ++i) {
    const double scaled = exact[i] * rule.scale;
    const double nearest = (scaled + rounder) - rounder;
    const double rounded = nearest + (scaled - nearest == 0.5 ? 1 : 0);
    const double clipped = std::min(std::max(rounded, rule.low), rule.high);
    const double held = std::min(std::max(clipped, -limit), limit);
    saturations += held != clipped ? 1 : 0;
    values[i] = static_cast<float>(held);
  }
  return saturations;
}

std::uint64_t through_table(const Requantise& rule, const std::int32_t* tables,
                            std::span<const double> exact, float* values) {
  std::uint64_t saturations = round_and_saturate(rule, INT16_MAX, exact, values);
  std::vector<Value> fixed(values, values + exact.size());
  const std::vector<Value> counted(exact.size(), 1);
  saturations += element_kernel(rule.table)(rule.table, {.terms = {fixed.data()},
                                                         .tables = tables,
                                                         .counted = counted.data(),
                                                         .result = fixed.data(),
                                                         .count = fixed.size()});
  std::ranges::transform(fixed, values,
                         [&](Value value) { return static_cast<float>(value * rule.table_scale); });
  return saturations;
}

}  // namespace

std::uint64_t requantise(const Requantise& rule, const std::int32_t* tables,
                         std::span<const double> exact, float* values) {
  const bool has_table = rule.table.operation != Operation::none;
  if (rule.limit > 0) {
    return has_table ? through_table(rule, tables, exact, values)
                     : round_and_saturate(rule, rule.limit, exact, values);
  }
  std::ranges::transform(exact, values, [&](double value) {
    return static_cast<float>(std::min(std::max(value, rule.low), rule.high));
  });
  if (!has_table) {
    return 0;
  }
  const std::vector<double> in_float32(values, values + exact.size());
  return through_table(rule, tables, in_float32, values);
}

}  // namespace esesim
