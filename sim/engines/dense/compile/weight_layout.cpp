#include "engines/dense/compile/plan.hpp"

#include "dense/steps.hpp"

namespace esesim::dense {
namespace {

std::size_t inputs_of_a_map(const Pass& pass) {
  return pass.kind == Pass::Kind::depthwise ? 1 : pass.input.maps / pass.groups;
}

/// Fills `block` with the weights that one step takes.
template <class Weight>
void gather_block(const Pass& pass, const Step& step, std::span<const Weight> weights,
                  std::vector<Operand>& block) {
  const Window& rows = pass.rows.window;
  const Window& columns = pass.columns.window;
  const std::size_t all_inputs = inputs_of_a_map(pass);
  const std::size_t inputs = pass.kind == Pass::Kind::depthwise ? 1 : step.in.maps.count;
  const std::size_t maps = step.out.maps.count;
  const std::size_t taps = std::size_t{rows.kernel} * columns.kernel;
  const Weight* corner =
      &weights[(step.out.maps.first * all_inputs + step.in.maps.first % all_inputs) * taps];
  block.assign(step.terms * maps, 0);
  for (std::size_t y = 0; y < step.tap_rows.count; ++y) {
    for (std::size_t x = 0; x < step.tap_columns.count; ++x) {
      const std::size_t place =
          pass.streams
              ? x * columns.dilation * rows.reach(1, step.tap_rows.count) + y * rows.dilation
              : y * step.tap_columns.count + x;
      const Weight* tap =
          corner + (step.tap_rows.first + y) * columns.kernel + step.tap_columns.first + x;
      for (std::size_t map = 0; map < maps; ++map) {
        for (std::size_t input = 0; input < inputs; ++input) {
          block[(place * inputs + input) * maps + map] = tap[(map * all_inputs + input) * taps];
        }
      }
    }
  }
}

}  // namespace

std::uint64_t packed_bytes(const Pass& pass, unsigned bytes_each) {
  const auto places = [&](const Axis& axis) -> std::uint64_t {
    const std::uint64_t gaps = axis.window.kernel - ceil_div(axis.window.kernel, axis.sweep_taps);
    return axis.window.kernel + (pass.streams ? gaps * (axis.window.dilation - 1) : 0);
  };
  const std::uint64_t terms = inputs_of_a_map(pass) * places(pass.rows) * places(pass.columns);
  return pass.kind == Pass::Kind::bypass ? 0
                                         : pass.output.maps * (terms * bytes_each + sizeof(float));
}

std::vector<std::uint8_t> pack_weights(const Pass& pass, const CompiledValues& compiled,
                                       std::size_t layer, unsigned bytes_each) {
  const std::size_t matrix = compiled.network.nodes[layer].matrix;
  const std::span bias(compiled.quantised.nodes[layer].bias);
  std::vector<std::uint8_t> bytes(packed_bytes(pass, bytes_each));
  std::vector<Operand> block;
  std::size_t packed = 0;
  for (Steps steps(pass, bytes_each); packed < bytes.size(); steps.advance()) {
    const Step& step = steps.step();
    if (!step.new_weights) {
      continue;
    }
    if (compiled.quantised.precision.floating) {
      gather_block(pass, step, compiled.network.matrices[matrix].weights->values(), block);
    } else {
      gather_block(pass, step, std::span(compiled.quantised.matrices[matrix].values), block);
    }
    encode(block, bytes_each, &bytes[packed]);
    if (step.closes && !bias.empty()) {
      encode(bias.subspan(step.out.maps.first, step.out.maps.count), sizeof(float),
             &bytes[packed + block.size() * bytes_each]);
    }
    packed += step.weight_bytes(bytes_each);
  }
  return bytes;
}

}  // namespace esesim::dense
