#pragma once

#include "compile/sparse_compiler.hpp"
#include "netlist/sparse_netlist.hpp"
#include "support/json_fwd.hpp"

namespace esesim {

/// Adds `time_percent`, `bottleneck` and `advice` for a sparse run.
void add_sparse_bottleneck(Json& report, const Design& design, const Compiled& compiled,
                           const SparseResult& result);

}  // namespace esesim
