#include "compile/scales.hpp"

#include "compile/tables.hpp"
#include "graph/operators.hpp"
#include "support/error.hpp"

namespace esesim {
namespace {

/// Finer than any float, so that what is always zero never limits another scale.
constexpr int finest_scale = 170;

/// A bias is added at the scale of a node's sums, and must leave room in their 48 bits.
int finest_sum(const Node& node) {
  constexpr int spare_sum_bits = 46 - 16;
  return fraction_bits_for(largest_magnitude(node.affine.shift), 16) + spare_sum_bits;
}

/// The most fraction bits that the hardware's shifts and tables can give a node's result. `range`
/// is that of the result before the node's function.
int finest_result(const Node& node, float range, const Scales& scales, bool rounds_once) {
  const auto input = [&](std::size_t term) { return scales.of(node.input(term)); };
  if (!node.function.is_clip()) {
    const int table_input = rounds_once ? fraction_bits_with_headroom(range, 16) : input(0);
    return table_shape(node.function, table_input).fraction_bits;
  }
  if (rounds_once) {
    return finest_scale;
  }
  if (node.op == Op::product) {
    return scales.matrices[node.matrix] + input(0);
  }
  const bool multiplies = node.op == Op::multiply;
  int finest = multiplies ? input(0) + input(1) : finest_scale;
  for (std::size_t term = multiplies ? 2 : 0; term < node.inputs.size(); ++term) {
    finest = std::min(finest, input(term) + Rescale::max_left);
  }
  return finest;
}

/// Lowers each scale to what its node can fill, in one pass over the graph. Says whether any moved.
bool coarsen(const Graph& graph, const Ranges& ranges, bool rounds_once, Scales& scales) {
  bool moved = false;
  const auto limit = [&](int& scale, int finest) {
    moved |= scale > finest;
    scale = std::min(scale, finest);
  };
  for (std::size_t index = 0; index < graph.nodes.size(); ++index) {
    const Node& node = graph.nodes[index];
    if (node.transfers()) {  // these move bits as they are, so both ends need one scale
      limit(scales.tensors[node.transferred().tensor], scales.sequences[node.access.sequence]);
      limit(scales.sequences[node.access.sequence], scales.of(node.transferred()));
      continue;
    }
    if (node.has_weights() && !node.affine.shift.empty()) {
      limit(scales.matrices[node.matrix], finest_sum(node) - scales.of(node.input(0)));
    }
    limit(scales.tensors[node.result.tensor],
          finest_result(node, ranges.before_function[index], scales, rounds_once));
  }
  return moved;
}

}  // namespace

int fraction_bits_for(double range, unsigned bits) {
  if (range == 0) {
    return finest_scale;
  }
  const int fraction_bits = static_cast<int>(bits) - 2 - std::ilogb(range);
  return std::ldexp(range, fraction_bits) < fixed_limit(bits) + 0.5 ? fraction_bits
                                                                    : fraction_bits - 1;
}

int fraction_bits_with_headroom(double range, unsigned bits) {
  constexpr double headroom = 1.03125;
  return fraction_bits_for(range * headroom, bits);
}

Scales choose_scales(const Graph& graph, const Ranges& ranges, const Precision& precision) {
  if (precision.floating) {
    return {std::vector<int>(graph.tensors.size()), std::vector<int>(graph.sequences.size()),
            std::vector<int>(graph.matrices.size())};
  }
  Scales scales{{}, std::vector(graph.sequences.size(), finest_scale), {}};
  const unsigned bits = precision.activation_bits;
  for (const Tensor& tensor : graph.tensors) {
    const float range = ranges.tensors[scales.tensors.size()];
    scales.tensors.push_back(tensor.constant()
                                 ? fraction_bits_for(largest_magnitude(tensor.values), bits)
                                 : fraction_bits_with_headroom(range, bits));
  }
  for (const Matrix& matrix : graph.matrices) {
    const float range = matrix.weights ? largest_magnitude(matrix.weights->values()) : 1;
    scales.matrices.push_back(fraction_bits_for(range, precision.weight_bits));
  }
  // State feeds back into itself, so it takes several passes to settle.
  for (std::size_t pass = 0; coarsen(graph, ranges, precision.rounds_once, scales); ++pass) {
    if (pass > scales.tensors.size() + std::size_t{2} * finest_scale) {
      refuse("the network's state grows too large for {}-bit vectors", bits);
    }
  }
  return scales;
}

}  // namespace esesim
