#include "netlist/sparse_netlist.hpp"

#include "netlist/board.hpp"
#include "sparse/issue.hpp"
#include "sparse/sparse_accelerator.hpp"

namespace esesim {
namespace {

void check_sums(const SparseResult& result, const sparse::Params& params) {
  const Statistics& counts = result.statistics;
  const Cycle total = result.board.cycles;
  Cycle pe_cycles = 0;
  for (const std::string_view state : sparse::pe_state_names) {
    pe_cycles += counts["pe_cycles." + std::string(state)];
  }
  require(pe_cycles == total * params.channels * params.pes,
          "the PE-cycles do not add up to channels x PEs x cycles");
  require(counts["scheduler.initial"] + counts["phase_cycles"] + counts["scheduler.final"] == total,
          "the scheduler's states do not add up to the run's cycles");
  require(counts["scheduler.fetch"] + counts["scheduler.matrix_and_vector"] +
                  counts["scheduler.matrix_only"] + counts["scheduler.vector_only"] +
                  counts["scheduler.store"] ==
              counts["phase_cycles"],
          "the scheduler's waits do not add up to its phases' cycles");
}

}  // namespace

SparseResult simulate_sparse(const Design& design, const sparse::Setup& setup, MemoryImage image,
                             const std::vector<std::string>& state_names,
                             const Observers& observers) {
  sparse::SparseAccelerator accelerator("accelerator", setup);
  accelerator.name_states(state_names);
  Board board(design, accelerator, sparse::memory_ports);
  SparseResult result{board.run(std::move(image), observers), accelerator.statistics()};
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
