#pragma once

#include "graph/graph.hpp"

namespace esesim {

/// The graph as loops of products and vector operations, which is all that the sparse engine can
/// do. A convolution becomes a loop over its output pixels, with one product for each. `seed` is
/// for the synthetic weights that must be made to know a matrix's pattern.
Graph lower_to_products(const Graph& graph, unsigned seed);

}  // namespace esesim
