#include "report/time_shares.hpp"

#include <algorithm>

#include "report/run_report.hpp"
#include "support/json.hpp"

namespace esesim {
namespace {

constexpr double drain_cycles = 4;  ///< from the last entry of a product to the barrier

}  // namespace

std::vector<double> phase_runs(const sparse::Program& program) {
  std::vector<double> runs;
  for (const sparse::Loop& loop : program.loops) {
    runs.insert(runs.end(), loop.phases.count,
                static_cast<double>(program.header.rounds * loop.steps));
  }
  return runs;
}

double product_runs(const sparse::Program& program) {
  const std::vector<double> runs = phase_runs(program);
  double products = 0;
  for (std::size_t phase = 0; phase < runs.size(); ++phase) {
    products += program.phases[phase].product.rows > 0 ? runs[phase] : 0;
  }
  return products;
}

double product_fill_cycles(const sparse::Params& params, unsigned pes) {
  double cycles = 2 + drain_cycles;  // the first broadcast, and its pointers
  for (unsigned reach = 1; params.skip_zeros && reach < pes; reach *= 4) {
    ++cycles;  // a level of the non-zero detector
  }
  return cycles;
}

TimeShares time_shares(const Design& design, const sparse::Program& program,
                       const SparseResult& result) {
  const Statistics& counts = result.statistics;
  const double channels = design.sparse.channels;
  const auto per_pe = [&](std::uint64_t cycles) {
    return static_cast<double>(cycles) / design.sparse.pes / channels;
  };
  const double fill_cycles = product_fill_cycles(design.sparse, design.sparse.pes);
  const double products = product_runs(program);

  // The time in which a product runs is dealt out; what nothing else claims is imbalance.
  auto left =
      static_cast<double>(counts["scheduler.matrix_and_vector"] + counts["scheduler.matrix_only"]);
  const auto take = [&](double cycles) {
    const double taken = std::clamp(cycles, 0.0, left);
    left -= taken;
    return taken;
  };
  TimeShares shares;
  shares.occupancy = static_cast<double>(program.header.streams) /
                     static_cast<double>(program.header.rounds) / channels;
  shares.mac = take(per_pe(counts["phase_macs"]) / shares.occupancy);
  shares.filler = take(per_pe(counts["fillers"]) / shares.occupancy);
  shares.empty_column = take(per_pe(counts["pe_cycles.empty_column"]));
  // A PE that waits for weights keeps its FIFO full, which starves the others at any depth.
  shares.memory = take(per_pe(counts["pe_cycles.wait_weights"] + counts["starved_by_memory"]));
  shares.control = take(products * fill_cycles);
  // Waiting is the FIFOs' fault only as far as it outlasts the busiest PE's own work.
  const Cycle in_products = counts["fullest_fifo"];
  const double beyond_busiest = static_cast<double>(in_products - counts["busiest_pe"]) / channels -
                                shares.memory - products * (fill_cycles - drain_cycles);
  shares.queue = take(std::min(beyond_busiest, per_pe(counts["pe_cycles.wait_activation"])));
  shares.imbalance = left;

  shares.vector = static_cast<double>(counts["scheduler.vector_only"]);
  const Cycle transfers = counts["scheduler.fetch"] + counts["scheduler.store"];
  const sparse::Setup setup = sparse_setup(design);
  const Cycle handshakes = setup.weights_resident() && setup.vectors_resident()
                               ? transfers
                               : std::min(transfers, counts["handshakes"]);
  shares.memory += static_cast<double>(transfers - handshakes);
  shares.control += static_cast<double>(handshakes);
  shares.start_and_end =
      static_cast<double>(counts["scheduler.initial"] + counts["scheduler.final"]);
  return shares;
}

void add_time_percent(Json& report, const TimeShares& shares, Cycle total) {
  const auto share = [&](double cycles) {
    return percent(cycles * shares.occupancy, static_cast<double>(total));
  };
  report["time_percent"] = {{"mac", share(shares.mac)},
                            {"filler", share(shares.filler)},
                            {"empty_column", share(shares.empty_column)},
                            {"queue", share(shares.queue)},
                            {"imbalance", share(shares.imbalance)},
                            {"vector", share(shares.vector)},
                            {"memory", share(shares.memory)},
                            {"control", share(shares.control)},
                            {"start_and_end", share(shares.start_and_end)},
                            {"no_stream", 100 * (1 - shares.occupancy)}};
}

}  // namespace esesim
