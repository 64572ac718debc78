#pragma once

#include "compile/memory_image.hpp"
#include "engines/dense/compile/plan.hpp"

namespace esesim::dense {

/// Gives every map its place: the network's inputs and outputs in DDR3, with a region of `image`
/// for each port, and the others on chip as far as they fit or, in a pipeline, in row buffers.
void place_maps(const Graph& cnn, std::size_t images, Plan& plan, MemoryImage& image);

}  // namespace esesim::dense
