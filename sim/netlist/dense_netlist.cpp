#include "netlist/dense_netlist.hpp"

#include "dense/dense_accelerator.hpp"
#include "netlist/board.hpp"

namespace esesim {
namespace {

void check_dense_sums(const DenseResult& result, const dense::Setup& setup) {
  const Statistics& counts = result.statistics;
  std::uint64_t left = 0;
  for (const dense::StageShape& stage : setup.stages) {
    left += stage.engine.multipliers() * result.board.cycles;
  }
  for (const std::string state :
       {"mac", "unused", "line_fill", "start", "wait_input", "wait_output", "idle"}) {
    left -= counts["pe_cycles." + state];
  }
  require(left == 0, "the multipliers' cycles do not add up to multipliers x cycles");
  require(setup.params.pipelined() ||
              counts["initial_cycles"] + counts["pass_cycles"] == result.board.cycles,
          "the layers' cycles do not add up to the run's");
}

}  // namespace

PassCounts::PassCounts(const Statistics& statistics, std::size_t pass)
    : macs(statistics.at("pe_cycles.mac", pass)),
      sweeps(statistics.at("sweeps", pass)),
      read_bytes(statistics.at("read_bytes", pass)),
      written_bytes(statistics.at("written_bytes", pass)),
      busy(statistics.at("busy_cycles", pass)),
      start(statistics.at("start_cycles", pass)),
      wait_input(statistics.at("stalls.wait_input", pass)),
      wait_output(statistics.at("stalls.wait_output", pass)),
      load_cycles(statistics.at("load_cycles", pass)),
      post_cycles(statistics.at("post_cycles", pass)) {}

DenseResult simulate_dense(const Design& design, const dense::Setup& setup, MemoryImage image,
                           std::vector<std::string> pass_names, const Observers& observers) {
  dense::DenseAccelerator accelerator("accelerator", setup);
  accelerator.name_passes(std::move(pass_names));
  Board board(design, accelerator, 1);
  DenseResult result{board.run(std::move(image), observers), accelerator.statistics()};
  for (std::size_t pass = 0; pass < result.statistics.list("pe_cycles.mac").size(); ++pass) {
    result.passes.emplace_back(result.statistics, pass);
  }
  check_dense_sums(result, setup);
  return result;
}

void elaborate_dense(const Design& design, const dense::Setup& setup,
                     const std::function<void()>& inspect) {
  dense::DenseAccelerator accelerator("accelerator", setup);
  const Board board(design, accelerator, 1);
  sc_core::sc_get_curr_simcontext()->elaborate();
  inspect();
}

}  // namespace esesim
