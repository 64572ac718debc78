#pragma once

#include "engines/dense/compile/dense_compiler.hpp"
#include "netlist/board_result.hpp"
#include "support/json_fwd.hpp"

namespace esesim {

/// Fills `report["cost"]` for a dense design: `add_cost`'s keys, and the multipliers of all engines
/// and of those that serve convolutions. docs/dense.md gives the rules.
void add_dense_cost(Json& report, const Design& design, const dense::CompiledCnn& compiled,
                    const BoardResult& board);

}  // namespace esesim
