#include "netlist/sparse_netlist.hpp"

#include <numeric>

#include "netlist/board.hpp"
#include "sparse/sparse_accelerator.hpp"

namespace esesim {
namespace {

void check_sums(const SparseResult& result, const sparse::Params& params) {
  const auto sum = [](const auto& counts) {
    return std::accumulate(counts.begin(), counts.end(), Cycle{0});
  };
  const sparse::SchedulerCounters& scheduler = result.counters.scheduler;
  const Cycle total = result.board.cycles;
  const Cycle in_phases = sum(scheduler.phase_cycles);
  require(sum(result.counters.channels.pe_cycles) == total * params.channels * params.pes,
          "the PE-cycles do not add up to channels x PEs x cycles");
  require(scheduler.initial + in_phases + scheduler.final == total,
          "the scheduler's states do not add up to the run's cycles");
  require(scheduler.fetch + scheduler.matrix_and_vector + scheduler.matrix_only +
                  scheduler.vector_only + scheduler.store ==
              in_phases,
          "the scheduler's waits do not add up to its phases' cycles");
}

}  // namespace

SparseResult simulate_sparse(const Design& design, const sparse::Setup& setup, MemoryImage image,
                             const std::vector<std::string>& state_names,
                             const Observers& observers) {
  sparse::SparseAccelerator accelerator("accelerator", setup);
  accelerator.name_states(state_names);
  Board board(design, accelerator, sparse::memory_ports);
  SparseResult result{board.run(std::move(image), observers), accelerator.counters()};
  check_sums(result, setup.params);
  return result;
}

void elaborate_sparse(const Design& design, const std::function<void()>& inspect) {
  sparse::Setup setup = sparse_setup(design);
  setup.fold = false;
  sparse::SparseAccelerator accelerator("accelerator", setup);
  const Board board(design, accelerator, sparse::memory_ports);
  sc_core::sc_get_curr_simcontext()->elaborate();
  inspect();
}

}  // namespace esesim
