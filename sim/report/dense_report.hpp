#pragma once

#include "engines/dense/compile/plan.hpp"
#include "netlist/dense_netlist.hpp"
#include "report/run_report.hpp"

namespace esesim {

/// What goes to and from DRAM for each image in steady state.
struct ImageTraffic {
  double bytes = 0;
  double least_cycles = 0;  ///< in which the ports and the bus can move them; 0 with ideal memory
};
ImageTraffic steady_traffic(const Design& design, const dense::Plan& plan,
                            const DenseResult& result);

/// Adds a dense run's keys, from `cycles` to `bottleneck`. docs/dense.md defines them.
void add_dense_report(Json& report, const Design& design, const Graph& cnn, const dense::Plan& plan,
                      const DenseResult& result, const SteadyState& steady);

}  // namespace esesim
