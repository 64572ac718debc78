#pragma once

#include <string>

#include "config/design.hpp"
#include "study/dram/dram_replay.hpp"
#include "study/dram/dram_trace.hpp"
#include "support/json_fwd.hpp"

namespace esesim {

/// Whether a key of the design has any effect on a replay.
bool shapes_replay(std::string_view key);

/// The report of `esesim dram`. docs/ddr3.md defines each key.
Json dram_report(const Design& design, const std::string& trace, const TraceOptions& options,
                 std::size_t outstanding, const DramReplay& replay);
std::string dram_text(const Json& report);

}  // namespace esesim
