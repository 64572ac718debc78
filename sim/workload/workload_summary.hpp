#pragma once

#include "support/json_fwd.hpp"
#include "workload/workload.hpp"

namespace esesim {

/// A workload's inputs, outputs and layers, with their shapes, weights and multiply-adds for one
/// step or image. It makes no synthetic weights, and counts non-zeros as a layer's own density
/// leaves them.
Json summarise_workload(const Workload& workload);

}  // namespace esesim
