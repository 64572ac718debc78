#include "run/dense_losses.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "common/fixed_point.hpp"
#include "run/losses.hpp"

namespace esesim {
namespace {

template <class Number>
std::vector<float> scaled_floats(std::span<const Number> numbers, int fraction_bits) {
  const double step = std::ldexp(1.0, -fraction_bits);
  std::vector<float> reals(numbers.size());
  std::ranges::transform(numbers, reals.begin(),
                         [=](Number number) { return static_cast<float>(number * step); });
  return reals;
}

/// Does one step of the exact reference in float: first the convolution, then the function.
void add_layer_losses(const Cnn& loaded, const dense::CompiledCnn& compiled,
                      const dense::LayerStep& step, Losses& losses) {
  const dense::Formats& formats = compiled.formats;
  const CnnLayer& layer = loaded.layers[step.layer];
  std::vector<float> reals =
      scaled_floats(step.results, formats.layers[step.layer].result_fraction_bits);
  if (formats.fixed && layer.kind == CnnLayer::Kind::convolution) {
    const std::size_t map = layer.inputs[0];
    const std::vector<float> input =
        scaled_floats(std::span(step.input, loaded.maps[map].size()), formats.fraction_bits[map]);
    std::vector<dense::Sum> exact(reals.size());
    dense::convolve_with_bias(loaded, layer, input.data(), false, exact);
    losses.compare<float>(layer.name, Losses::Cause::weights, reals, 0,
                          scaled_floats<dense::Sum>(exact, 0));
  }
  with_function(layer.function,
                [&](const auto& at) { std::ranges::transform(reals, reals.begin(), at); });
  const int fraction_bits = formats.fraction_bits[layer.output];
  if (formats.fixed) {
    losses.round(layer.name, reals, fraction_bits,
                 fixed_limit(compiled.plan.setup.params.map_bits));
  }
  if (layer.function.kind != Function::Kind::clip) {
    losses.compare<dense::Operand>(layer.name, Losses::Cause::table, step.values, fraction_bits,
                                   reals);
  }
}

}  // namespace

std::string worst_dense_loss(const Cnn& loaded, const dense::CompiledCnn& compiled,
                             const Images& images) {
  const dense::Params& params = compiled.plan.setup.params;
  Cnn quantised = loaded;
  const dense::Formats formats = dense::quantise(quantised, compiled.ranges, params);
  Losses losses;
  dense::PortValues inputs = images.maps;
  for (std::size_t port = 0; formats.fixed && port < inputs.size(); ++port) {
    const int fraction_bits = formats.fraction_bits[loaded.inputs[port].map];
    std::vector<float> reals = inputs[port];
    losses.round(loaded.inputs[port].name, reals, fraction_bits, fixed_limit(params.map_bits));
    dense::round_to_fixed(inputs[port], fraction_bits, params.map_bits);
  }
  dense::run_exact(
      quantised, formats, std::move(inputs), images.count(),
      [&](const dense::LayerStep& step) { add_layer_losses(loaded, compiled, step, losses); });
  return losses.worst(
      {.weights = "numbers.weight_bits", .rounding = "numbers.map_bits", .table = "post.table"});
}

}  // namespace esesim
