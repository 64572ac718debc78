#pragma once

#include "compile/sparse_compiler.hpp"
#include "netlist/sparse_netlist.hpp"
#include "support/json_fwd.hpp"

namespace esesim {

/// Adds what the sparse engine counted to a JSON report.
void add_sparse_report(Json& report, const Design& design, const Compiled& compiled,
                       const SparseResult& result);

}  // namespace esesim
