#pragma once

#include "graph/graph.hpp"

namespace esesim {

/// A convolution's filters: a row for each output map, and a column for each value of a window, as
/// [kernel row][kernel column][input map]. With groups, a row is zero outside its own input maps.
Matrix filter_matrix(const Graph& cnn, const Node& node, unsigned seed);

}  // namespace esesim
