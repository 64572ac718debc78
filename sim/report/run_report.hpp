#pragma once

#include "config/design.hpp"
#include "netlist/board_result.hpp"
#include "support/files.hpp"
#include "support/json_fwd.hpp"

/// The parts of the JSON report that every engine shares. docs/report.md defines each key.
namespace esesim {

inline constexpr int report_schema_version = 1;

/// `part` of `whole` in percent, or 0 of nothing.
inline double percent(double part, double whole) { return whole > 0 ? 100 * part / whole : 0; }

/// How fast steps follow each other once the start of a run is forgotten.
struct SteadyState {
  double cycles = 0;        ///< of one step, for the streams that run side by side
  std::uint64_t steps = 0;  ///< in the run on which that was timed, over all rounds
};

/// Adds `cycles`, `latency_us` and `rate`. The report must already count its streams and rounds.
void add_latency(Json& report, const Design& design, Cycle total, const SteadyState& steady);
/// 2 x `macs` over `cycles`.
double gops(const Design& design, double macs, double cycles);
/// Adds `dram` and `link`.
void add_board(Json& report, const Design& design, const BoardResult& board);
/// The name of the standard of the memories in a report, for messages.
std::string dram_name(const Json& report);

}  // namespace esesim
