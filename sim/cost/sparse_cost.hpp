#pragma once

#include "compile/sparse_compiler.hpp"
#include "netlist/sparse_netlist.hpp"
#include "support/json_fwd.hpp"

namespace esesim {

/// Fills `report["cost"]` for the sparse engine: `add_cost`'s keys, the fit of the PEs' SRAMs and,
/// on a process, area and the energy of the counted activity.
void add_sparse_cost(Json& report, const Design& design, const Compiled& compiled,
                     const SparseResult& result);

}  // namespace esesim
