#include "compile/scales.hpp"

#include <cmath>
#include <utility>

#include "common/fixed_point.hpp"
#include "compile/tables.hpp"
#include "support/error.hpp"

namespace esesim {
namespace {

/// Finer than any float, so that what is always zero never limits another scale.
constexpr int finest_scale = 170;

/// The most fraction bits that the hardware's shifts can give a node's result.
int finest_result(const Node& node, const Scales& scales) {
  const auto input = [&](std::size_t term) { return scales.of(node.inputs[term]); };
  int finest = finest_scale;
  std::size_t first_aligned = 0;
  if (node.kind == Node::Kind::load) {
    return scales.sequences[node.access.sequence];
  }
  if (node.kind == Node::Kind::product) {
    return scales.matrices[node.matrix] + input(0);
  }
  if (node.kind == Node::Kind::activate && node.function.kind != Function::Kind::clip) {
    return table_shape(node.function, input(0)).fraction_bits;
  }
  if (node.kind == Node::Kind::multiply) {
    finest = input(0) + input(1);
    first_aligned = 2;
  }
  for (std::size_t term = first_aligned; term < node.inputs.size(); ++term) {
    finest = std::min(finest, input(term) + Rescale::most_left);
  }
  return finest;
}

/// One pass over the network. Says whether any scale moved.
bool coarsen(const Network& network, Scales& scales) {
  bool moved = false;
  const auto limit = [&](int& scale, int finest) {
    moved |= std::exchange(scale, std::min(scale, finest)) > finest;
  };
  for (const NodeLoop& loop : network.loops) {
    for (const Node& node : loop.nodes) {
      const bool stores = node.kind == Node::Kind::store;
      int& tensor = scales.tensors[(stores ? node.inputs[0] : node.result).id];
      limit(tensor, stores ? scales.sequences[node.access.sequence] : finest_result(node, scales));
      if (stores || node.kind == Node::Kind::load) {
        limit(scales.sequences[node.access.sequence], tensor);  // transfers move bits as they are
      }
    }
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

void choose_tensor_scales(const Network& network, const Ranges& ranges, unsigned bits,
                          Scales& scales) {
  constexpr double headroom = 1.03125;  // fixed-point values stray a little beyond the float ones
  for (const float range : ranges) {
    scales.tensors.push_back(fraction_bits_for(range * headroom, bits));
  }
  scales.sequences.assign(network.sequences.size(), finest_scale);
  for (std::size_t pass = 0; coarsen(network, scales); ++pass) {
    if (pass > scales.tensors.size() + std::size_t{2} * finest_scale) {
      refuse("the network's state grows too large for {}-bit vectors", bits);
    }
  }
}

}  // namespace esesim
