#pragma once

#include "dense/numbers.hpp"
#include "workload/cnn.hpp"

namespace esesim::dense {

/// The references' convolution of one image, without the bias. With `exact`, operands are integers
/// and so are the sums. Otherwise it is float32 in one order on every CPU: each pair of maps sums
/// its taps row by row, and those sums are added in the order of the input maps.
void convolve(const Cnn& cnn, const CnnLayer& layer, const Operand* input, bool exact, Sum* sums);

}  // namespace esesim::dense
