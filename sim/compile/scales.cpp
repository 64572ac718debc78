#include "compile/scales.hpp"

#include "compile/tables.hpp"
#include "graph/kernels.hpp"
#include "support/error.hpp"

namespace esesim {
namespace {

/// Finer than any float, so that what is always zero never limits another scale.
constexpr int finest_scale = 170;

class ScaleChooser {
 public:
  ScaleChooser(const Graph& graph, const Ranges& ranges, const Precision& precision)
      : graph_(graph), ranges_(ranges), precision_(precision) {}

  Scales choose() {
    const unsigned bits = precision_.activation_bits;
    for (const Tensor& tensor : graph_.tensors) {
      const float range = ranges_.tensors[scales_.tensors.size()];
      scales_.tensors.push_back(tensor.constant()
                                    ? fraction_bits_for(largest_magnitude(tensor.values), bits)
                                    : fraction_bits_with_headroom(range, bits));
    }
    for (const Matrix& matrix : graph_.matrices) {
      const float range = matrix.weights ? largest_magnitude(matrix.weights->values()) : 1;
      scales_.matrices.push_back(fraction_bits_for(range, precision_.weight_bits));
    }
    scales_.sequences.assign(graph_.sequences.size(), finest_scale);
    // State feeds back into itself, so it takes several passes to settle.
    for (std::size_t pass = 0; coarsen(); ++pass) {
      if (pass > scales_.tensors.size() + std::size_t{2} * finest_scale) {
        refuse("the network's state grows too large for {}-bit vectors", bits);
      }
    }
    return std::move(scales_);
  }

 private:
  /// One pass over the graph. Says whether any scale moved.
  bool coarsen() {
    bool moved = false;
    const auto limit = [&](int& scale, int finest) {
      moved |= scale > finest;
      scale = std::min(scale, finest);
    };
    for (std::size_t index = 0; index < graph_.nodes.size(); ++index) {
      const Node& node = graph_.nodes[index];
      if (node.transfers()) {  // these move bits as they are
        int& tensor = scales_.tensors[(node.op == Op::store ? node.input(0) : node.result).tensor];
        limit(tensor, scales_.sequences[node.access.sequence]);
        limit(scales_.sequences[node.access.sequence], tensor);
        continue;
      }
      if (node.has_weights() && !node.affine.shift.empty()) {
        limit(scales_.matrices[node.matrix], finest_sum(node) - scales_.of(node.input(0)));
      }
      limit(scales_.tensors[node.result.tensor], finest_result(index));
    }
    return moved;
  }

  /// A bias is added at the scale of the sums, and must leave room in their 48 bits.
  static int finest_sum(const Node& node) {
    constexpr int spare_sum_bits = 46 - 16;
    return fraction_bits_for(largest_magnitude(node.affine.shift), 16) + spare_sum_bits;
  }

  /// The most fraction bits that the hardware's shifts and tables can give a node's result.
  [[nodiscard]] int finest_result(std::size_t index) const {
    const Node& node = graph_.nodes[index];
    const auto input = [&](std::size_t term) { return scales_.of(node.input(term)); };
    if (!node.function.is_clip()) {
      const int table_input = precision_.rounds_once
                                  ? fraction_bits_with_headroom(ranges_.before_function[index], 16)
                                  : input(0);
      return table_shape(node.function, table_input).fraction_bits;
    }
    if (precision_.rounds_once) {
      return finest_scale;
    }
    if (node.op == Op::product) {
      return scales_.matrices[node.matrix] + input(0);
    }
    const bool multiplies = node.op == Op::multiply;
    int finest = multiplies ? input(0) + input(1) : finest_scale;
    for (std::size_t term = multiplies ? 2 : 0; term < node.inputs.size(); ++term) {
      finest = std::min(finest, input(term) + Rescale::most_left);
    }
    return finest;
  }

  const Graph& graph_;
  const Ranges& ranges_;
  const Precision& precision_;
  Scales scales_;
};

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
  return ScaleChooser(graph, ranges, precision).choose();
}

}  // namespace esesim
