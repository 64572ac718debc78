#pragma once

#include "engines/dense/compile/plan.hpp"
#include "netlist/dense_netlist.hpp"
#include "support/json_fwd.hpp"

namespace esesim {

/// Adds `bottleneck` and `advice` to a report that has `time_percent`.
void add_dense_bottleneck(Json& report, const Design& design, const Graph& cnn,
                          const dense::Plan& plan, const DenseResult& result);

}  // namespace esesim
