#include "compile/dense/formats.hpp"

#include <cmath>

#include "compile/reference_kernels.hpp"
#include "compile/scales.hpp"
#include "compile/tables.hpp"

namespace esesim::dense {
namespace {

int fitting_bits(float range, unsigned bits) {
  constexpr double headroom = 1.03125;  // fixed-point values stray a little beyond the float ones
  return fraction_bits_for(range * headroom, bits);
}

/// Returns the fraction bits of the sums. A bias is kept at that scale, to 24 significant bits.
int quantise_weights(CnnLayer& layer, int input_bits, unsigned weight_bits) {
  constexpr int spare_sum_bits = 46 - 16;  // so that a bias leaves room in a 48-bit sum
  if (!layer.weights) {
    return input_bits;
  }
  const int sum_bits =
      std::min(input_bits + fraction_bits_for(largest_magnitude(*layer.weights), weight_bits),
               fraction_bits_for(largest_magnitude(layer.bias), 16) + spare_sum_bits);
  auto weights = std::make_shared<std::vector<float>>(*layer.weights);
  round_to_fixed(*weights, sum_bits - input_bits, weight_bits);
  layer.weights = std::move(weights);
  for (float& bias : layer.bias) {
    bias = static_cast<float>(std::round(std::ldexp(double{bias}, sum_bits)));
  }
  return sum_bits;
}

/// From results with `from` fraction bits. A table may make `to` coarser.
Finish finish_for(const Function& function, float range, int from, int& to, const Params& params,
                  Tables& tables) {
  Finish rule;
  const std::int32_t limit = params.floating() ? INT16_MAX : fixed_limit(params.map_bits);
  if (function.kind != Function::Kind::clip) {
    const int table_input = fitting_bits(range, 16);
    const int table_output = table_shape(function, table_input).fraction_bits;
    to = params.floating() ? 0 : std::min(to, table_output);
    // A table that follows its input's range is never shared, so that values do not decide the
    // length of the program.
    const bool shared =
        function.kind == Function::Kind::sigmoid || function.kind == Function::Kind::tanh;
    Tables own(params.table_segments);
    rule.scale = std::ldexp(1.0, table_input - from);
    rule.table =
        (shared ? tables : own)
            .activation(function, table_input, params.floating() ? table_output : to, limit);
    rule.table.table += shared ? 0 : tables.append(own.words());
    rule.table_scale = params.floating() ? std::ldexp(1.0, -table_output) : 1;
  } else if (params.floating()) {
    rule.low = function.alpha;
    rule.high = function.beta;
  } else {
    rule.scale = std::ldexp(1.0, to - from);
    rule.low = std::round(std::ldexp(double{function.alpha}, to));
    rule.high = std::round(std::ldexp(double{function.beta}, to));
    rule.limit = limit;
  }
  return rule;
}

}  // namespace

Formats quantise(Cnn& cnn, const MapRanges& ranges, const Params& params) {
  Formats formats;
  formats.fixed = !params.floating();
  std::vector<int>& bits = formats.fraction_bits;
  for (const float range : ranges.maps) {
    bits.push_back(formats.fixed ? fitting_bits(range, params.map_bits) : 0);
  }
  Tables tables(params.table_segments);
  for (std::size_t index = 0; index < cnn.layers.size(); ++index) {
    CnnLayer& layer = cnn.layers[index];
    LayerFormat& format = formats.layers.emplace_back();
    int from = bits[layer.inputs[0]];
    if (layer.kind == CnnLayer::Kind::add) {
      format.term_scales[1] = std::ldexp(1.0, from - bits[layer.inputs[1]]);
    } else if (layer.kind == CnnLayer::Kind::convolution && formats.fixed) {
      from = quantise_weights(layer, from, params.weight_bits);
    }
    format.result_fraction_bits = from;
    format.finish = finish_for(layer.function, ranges.before_function[index], from,
                               bits[layer.output], params, tables);
  }
  formats.tables = tables.words();
  return formats;
}

std::uint64_t round_to_fixed(std::span<float> values, int fraction_bits, unsigned bits) {
  std::array<Value, 4096> fixed{};
  std::uint64_t saturations = 0;
  while (!values.empty()) {
    const auto part = values.first(std::min(values.size(), fixed.size()));
    saturations += to_fixed(part, fraction_bits, fixed_limit(bits), fixed.data());
    std::copy_n(fixed.begin(), part.size(), part.begin());
    values = values.subspan(part.size());
  }
  return saturations;
}

}  // namespace esesim::dense
