#pragma once

#include "graph/random.hpp"
#include "support/cnn_sketch.hpp"

namespace esesim::test {

/// A few small layers of every kind and window, with forks, weights and biases.
CnnSketch random_cnn(Random& random);

/// Every map for one image, straight from the definitions, in double.
std::vector<std::vector<double>> evaluate_plainly(const CnnSketch& cnn, const Stimulus& images,
                                                  std::size_t image);

}  // namespace esesim::test
