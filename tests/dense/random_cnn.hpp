#pragma once

#include "workload/images.hpp"
#include "workload/random.hpp"

namespace esesim::test {

/// A few small layers of every kind and window, with forks, weights and biases.
Cnn random_cnn(Random& random);

/// Every map for one image, straight from the definitions in cnn.hpp, in double.
std::vector<std::vector<double>> evaluate_plainly(const Cnn& cnn, const Images& images,
                                                  std::size_t image);

}  // namespace esesim::test
