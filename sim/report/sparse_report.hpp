#pragma once

#include "compile/sparse_compiler.hpp"
#include "netlist/sparse_netlist.hpp"
#include "report/run_report.hpp"

namespace esesim {

/// The time of a step in steady state, and the work that one stream has in it.
struct SparseSteadyState {
  SteadyState time;
  double macs = 0;
  double fillers = 0;
  double dense_macs = 0;  ///< of the same products without sparsity
};

/// Adds what the sparse engine counted to a JSON report.
void add_sparse_report(Json& report, const Design& design, const Compiled& compiled,
                       const SparseResult& result, const SparseSteadyState& steady);

}  // namespace esesim
