#pragma once

#include "compile/dense/plan.hpp"
#include "netlist/dense_netlist.hpp"
#include "support/json_fwd.hpp"

namespace esesim {

/// Adds a dense run's keys, from `cycles` to `bottleneck`. docs/dense.md defines them.
void add_dense_report(Json& report, const Design& design, const Cnn& cnn, const dense::Plan& plan,
                      const DenseResult& result);

}  // namespace esesim
