#include "netlist/dense_netlist.hpp"

#include <numeric>

#include "dense/dense_accelerator.hpp"
#include "netlist/board.hpp"

namespace esesim {
namespace {

void check_dense_sums(const DenseResult& result, const dense::Setup& setup) {
  const dense::Counters& counters = result.counters;
  std::vector<Cycle> engine_cycles = counters.idle;
  Cycle in_passes = 0;
  for (std::size_t index = 0; index < counters.passes.size(); ++index) {
    const dense::PassCounters& pass = counters.passes[index];
    const std::size_t stage = setup.params.pipelined() ? index : 0;
    engine_cycles[stage] += std::accumulate(pass.engine.begin(), pass.engine.end(), Cycle{0});
    in_passes += pass.cycles;
    require(pass.macs + pass.unused + pass.line_fill ==
                pass.engine[dense::busy] * setup.stages[stage].engine.multipliers(),
            "the multipliers' cycles do not add up to their engine's");
  }
  require(std::ranges::count(engine_cycles, result.board.cycles) == std::ssize(engine_cycles),
          "an engine's states do not add up to the run's cycles");
  require(setup.params.pipelined() || counters.initial + in_passes == result.board.cycles,
          "the layers' cycles do not add up to the run's");
}

}  // namespace

DenseResult simulate_dense(const Design& design, const dense::Setup& setup, MemoryImage image,
                           std::vector<std::string> pass_names, const Observers& observers) {
  dense::DenseAccelerator accelerator("accelerator", setup);
  accelerator.name_passes(std::move(pass_names));
  Board board(design, accelerator, 1);
  DenseResult result{board.run(std::move(image), observers), accelerator.counters()};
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
