#pragma once

#include "dense/program.hpp"
#include "graph/graph.hpp"

namespace esesim::dense {

/// The size of a pass's weights and biases in memory.
std::uint64_t packed_bytes(const Pass& pass, unsigned bytes_each);

/// A block for each sweep of a tile, in the order in which the engine takes them: for an array
/// [kernel row][kernel column][input map][output map], and for a convolver with the kernel's
/// columns outermost. The last block of some output maps ends in their biases.
/// `Weight` is `float` or `Value`.
template <class Weight>
std::vector<std::uint8_t> pack_weights(const Pass& pass, std::span<const Weight> weights,
                                       std::span<const float> bias, unsigned bytes_each);

}  // namespace esesim::dense
