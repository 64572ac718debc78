#pragma once

#include "workload/workload.hpp"

/// Lets any engine run any workload that it can.
namespace esesim {

/// For the sparse engine: fills `network` and `interface` from `cnn`, with convolutions as matrix
/// products. Images are streams.
void lower_to_products(Workload& workload, unsigned seed);

/// For the dense engines: fills `cnn` from a `network` of FC layers. Refuses any other by name.
void lower_to_cnn(Workload& workload);

}  // namespace esesim
