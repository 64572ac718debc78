#pragma once

#include "workload/workload.hpp"

namespace esesim {

/// A SCALE-Sim topology: convolutions or matrix products that do not chain, with synthetic weights.
Workload read_topology(const Path& path);

}  // namespace esesim
