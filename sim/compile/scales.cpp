#include "compile/scales.hpp"

#include "compile/fine_scales.hpp"
#include "compile/scale_limits.hpp"
#include "compile/tables.hpp"
#include "graph/operators.hpp"

namespace esesim {
namespace {

/// A bias is added at the scale of a node's sums, and must leave room in their 48 bits.
int finest_sum(const Node& node) {
  constexpr int spare_sum_bits = 46 - 16;
  return fraction_bits_for(largest_magnitude(node.affine.shift), 16) + spare_sum_bits;
}

/// The most fraction bits that the hardware's shifts and tables can give a node's result. `range`
/// is that of the result before the node's function.
int finest_result(const Node& node, float range, const Scales& scales, bool rounds_once) {
  const auto input = [&](std::size_t term) { return scales.whole(node.input(term)); };
  if (!node.function.is_clip()) {
    const int table_input = rounds_once ? fraction_bits_with_headroom(range, 16) : input(0);
    return table_shape(node.function, table_input, false).fraction_bits;
  }
  if (rounds_once) {
    return finest_scale;
  }
  if (node.op == Op::product) {
    return scales.matrices[node.matrix] + input(0);
  }
  return finest_of_terms(node, input);
}

/// Lowers each scale to what its node can fill, in one pass over the graph. Says whether any moved.
bool coarsen(const Graph& graph, const Ranges& ranges, bool rounds_once, Scales& scales) {
  bool moved = false;
  const auto limit = [&](Scale& scale, int finest) {
    if (scale[0] > finest) {
      moved = true;
      scale = finest;
    }
  };
  for (std::size_t index = 0; index < graph.nodes.size(); ++index) {
    const Node& node = graph.nodes[index];
    if (node.transfers()) {  // these move bits as they are, so both ends need one scale
      limit(scales.tensors[node.transferred().tensor], scales.sequences[node.access.sequence][0]);
      limit(scales.sequences[node.access.sequence], scales.whole(node.transferred()));
      continue;
    }
    if (node.has_weights() && !node.affine.shift.empty()) {
      const int finest = finest_sum(node) - scales.whole(node.input(0));
      moved |= scales.matrices[node.matrix] > finest;
      scales.matrices[node.matrix] = std::min(scales.matrices[node.matrix], finest);
    }
    limit(scales.tensors[node.result.tensor],
          finest_result(node, ranges.before_function[index], scales, rounds_once));
  }
  return moved;
}

}  // namespace

Ranges::Ranges(const Graph& graph, float all)
    : tensors(graph.tensors.size(), all), before_function(graph.nodes.size(), all) {
  for (const Tensor& tensor : graph.tensors) {
    elements.emplace_back(tensor.shape.pixels() == 1 ? tensor.size() : 0, all);
  }
}

Scale Scales::of(const View& view) const {
  const Scale& scale = tensors[view.tensor];
  // GCC 14 wrongly warns of a plain copy here.
  return scale.uniform() ? Scale(scale[0]) : Scale(scale.each(view.offset, view.size));
}

Scales choose_scales(const Graph& graph, const Ranges& ranges, const Precision& precision) {
  if (precision.floating) {
    return {std::vector<Scale>(graph.tensors.size()), std::vector<Scale>(graph.sequences.size()),
            std::vector<int>(graph.matrices.size())};
  }
  if (precision.fine_scales) {
    return choose_fine_scales(graph, ranges, precision);
  }
  Scales scales{{}, std::vector(graph.sequences.size(), Scale(finest_scale)), {}};
  const unsigned bits = precision.activation_bits;
  for (const Tensor& tensor : graph.tensors) {
    const float range = ranges.tensors[scales.tensors.size()];
    scales.tensors.emplace_back(tensor.constant()
                                    ? fraction_bits_for(largest_magnitude(tensor.values), bits)
                                    : fraction_bits_with_headroom(range, bits));
  }
  for (const Matrix& matrix : graph.matrices) {
    const float range = matrix.weights ? largest_magnitude(matrix.weights->values()) : 1;
    scales.matrices.push_back(fraction_bits_for(range, matrix.bits_within(precision.weight_bits)));
  }
  settle_scales(graph, precision,
                [&] { return coarsen(graph, ranges, precision.rounds_once, scales); });
  scales.sums.resize(precision.rounds_once ? 0 : graph.matrices.size());
  for (const Node& node : graph.nodes) {
    if (node.op == Op::product && !precision.rounds_once) {
      scales.sums[node.matrix] = scales.matrices[node.matrix] + scales.whole(node.input(0));
    }
  }
  return scales;
}

}  // namespace esesim
