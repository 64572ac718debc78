#include "compile/tables.hpp"

#include <bit>
#include <cmath>

#include "compile/scales.hpp"
#include "graph/operators.hpp"

namespace esesim {

/// Sigmoid and tanh have the ESE paper's tables: on [-64, 64] and [-128, 128], with 15 fraction
/// bits. Any other table covers all that its input can hold, or as much of it as the function
/// varies over.
TableShape table_shape(const Function& function, int input_fraction_bits) {
  if (function.has_fixed_table()) {
    return {function.row == Function::sigmoid_row ? 6 : 7, 15};
  }
  int reach_bits = 15 - input_fraction_bits;
  if (const auto flat_from = function_definitions()[function.row].flat_from) {
    reach_bits = std::min(reach_bits - 1, std::ilogb(flat_from(function.alpha, function.beta))) + 1;
  }
  reach_bits = std::clamp(reach_bits, -64, 127);
  // The function is sampled, since one with a peak has its largest value at neither end.
  constexpr int samples = 16;
  float largest = 0;
  for (int sample = -samples; sample <= samples; ++sample) {
    const float x = std::ldexp(static_cast<float>(sample) / samples, reach_bits);
    largest = std::max(largest, std::abs(value_at(function, x)));
  }
  return {reach_bits, fraction_bits_for(std::min(largest, std::numeric_limits<float>::max()), 16)};
}

Formula Tables::activation(const Function& function, int from, int to, std::int32_t limit) {
  Formula formula{.terms = 1, .limit = limit};
  if (function.is_clip()) {
    const auto bound = [&](double value) {
      return static_cast<std::int32_t>(
          std::clamp(std::round(std::ldexp(value, to)), -0x1p30, 0x1p30));
    };
    formula.operation = Operation::clamp;
    formula.scales[0] = Rescale::between(from, to);
    formula.low = bound(function.alpha);
    formula.high = bound(function.beta);
    return formula;
  }
  const TableShape shape = table_shape(function, from);
  constexpr int half_bits = table_position_bits - 1;
  // Inputs are first held to the table's reach, so that the shift to a position cannot overflow.
  const int left = std::min(half_bits - shape.reach_bits - from, half_bits);
  formula.operation = Operation::look_up;
  formula.scales = {Rescale::between(0, left), Rescale::between(shape.fraction_bits, to)};
  formula.high = 1 << (half_bits - std::max(left, 0));
  formula.low = -formula.high;
  formula.table = find_or_make(function, shape);
  formula.segment_bits = table_position_bits - std::countr_zero(segments_);
  return formula;
}

std::uint32_t Tables::append(const std::vector<std::int32_t>& words) {
  words_.insert(words_.end(), words.begin(), words.end());
  return static_cast<std::uint32_t>(words_.size() - words.size());
}

std::uint32_t Tables::find_or_make(const Function& function, const TableShape& shape) {
  const std::tuple key(function.row, function.alpha, function.beta, shape.reach_bits);
  if (const auto known = starts_.find(key); known != starts_.end()) {
    return known->second;
  }
  std::vector<float> exact(segments_ + 1);
  for (std::size_t point = 0; point < exact.size(); ++point) {
    const float position = 2.0F * static_cast<float>(point) / static_cast<float>(segments_) - 1;
    exact[point] = value_at(function, std::ldexp(position, shape.reach_bits));
  }
  std::vector<Value> points(exact.size());
  to_fixed(exact, shape.fraction_bits, INT16_MAX, points.data());
  std::vector<std::int32_t> words(segments_);
  for (std::size_t segment = 0; segment < segments_; ++segment) {
    words[segment] = points[segment + 1] * 65'536 + static_cast<std::uint16_t>(points[segment]);
  }
  return starts_[key] = append(words);
}

}  // namespace esesim
