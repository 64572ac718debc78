#pragma once

#include "netlist/sparse_netlist.hpp"
#include "sparse/program.hpp"
#include "support/json_fwd.hpp"

namespace esesim {

/// Where a sparse run's cycles went, as the average PE of a channel with a stream saw them. They
/// add up to the run. docs/report.md defines each, under `time_percent`.
struct TimeShares {
  double mac = 0;
  double filler = 0;
  double empty_column = 0;
  double queue = 0;
  double imbalance = 0;
  double vector = 0;
  double memory = 0;
  double control = 0;
  double start_and_end = 0;

  double occupancy = 1;  ///< the share of channels that carry a stream, over all rounds
};

TimeShares time_shares(const Design& design, const sparse::Program& program,
                       const SparseResult& result);

/// Adds `time_percent`, which is of all channels.
void add_time_percent(Json& report, const TimeShares& shares, Cycle total);

/// The cycles of a product before its first entry and after its last, with so many PEs.
double product_fill_cycles(const sparse::Params& params, unsigned pes);

/// How often each of a program's phases runs.
std::vector<double> phase_runs(const sparse::Program& program);
/// How many products its whole run has.
double product_runs(const sparse::Program& program);

}  // namespace esesim
