#pragma once

#include "compile/dense/plan.hpp"
#include "netlist/dense_netlist.hpp"
#include "report/run_report.hpp"

namespace esesim {

/// The fewest cycles in which the ports and DDR3 can move a run's bytes; 0 with ideal memory.
double least_transfer_cycles(const Design& design, const dense::Plan& plan,
                             const dense::Counters& counters);

/// Adds a dense run's keys, from `cycles` to `bottleneck`. docs/dense.md defines them.
void add_dense_report(Json& report, const Design& design, const Cnn& cnn, const dense::Plan& plan,
                      const DenseResult& result, const SteadyState& steady);

}  // namespace esesim
