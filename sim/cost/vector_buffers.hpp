#pragma once

#include <cstdint>
#include <vector>

#include "graph/graph.hpp"

namespace esesim {

/// The elements of each buffer that one channel needs for a network's vectors, largest first.
///
/// A vector holds a buffer from the phase that writes it to the last that reads it, and state holds
/// one all the time. A vector that only passes down the chain within one phase needs none.
std::vector<std::uint64_t> vector_buffers(const Graph& network);

}  // namespace esesim
