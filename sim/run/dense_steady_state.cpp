#include <algorithm>

#include "engines/dense/compile/dense_compiler.hpp"
#include "run/settling.hpp"
#include "run/steady_state.hpp"

namespace esesim {
namespace {

/// One engine starts an image only when the last has landed, so the images share the run.
StepTiming time_sequence(const DenseResult& result) {
  const std::span<const Cycle> ends = result.statistics.list("image_ends");
  if (ends.size() == 1) {
    return {static_cast<double>(result.board.cycles), 1,
            static_cast<double>(result.statistics["initial_cycles"])};
  }
  return {static_cast<double>(result.board.cycles - result.statistics["initial_cycles"]) /
              static_cast<double>(ends.size()),
          ends.size()};
}

/// A pipeline goes at the pace of its slowest stage. The stages before that one run ahead until
/// their buffers are full, and those after it catch up behind a late first image.
StepTiming time_pipeline(const Design& design, const dense::Plan& plan, const DenseResult& result) {
  const std::span<const Cycle> ends = result.statistics.list("image_ends");
  const auto images = static_cast<double>(ends.size());
  const auto total = static_cast<double>(result.board.cycles);
  double least = steady_traffic(design, plan, result).least_cycles;
  double slowest = static_cast<double>(ends.back() - ends.front()) / std::max(images - 1, 1.0);
  for (std::size_t pass = 0; pass < result.passes.size(); ++pass) {
    const PassCounts& stage = result.passes[pass];
    least = std::max(
        least, static_cast<double>(std::max(stage.working_cycles(), stage.post_cycles)) / images);
    slowest = std::max(slowest, result.statistics.mean_interval("image_intervals", pass));
  }
  if (ends.size() == 1) {
    return {total, 1, total - least};
  }
  // Stages that keep up with a unit that never rests have nothing left to hide.
  const double cycles = std::max(least, slowest);
  const bool proven = ends.size() > 2 && slowest <= 1.01 * least && slowest >= 0.99 * least;
  return {cycles, ends.size(), proven ? 0 : total - cycles * images};
}

}  // namespace

SteadyState dense_steady_state(const Job& job, const Graph& cnn, const dense::Plan& plan,
                               const DenseResult& result) {
  const Design& design = job.request.design;
  SteadyState steady;
  const auto time = [&](const DenseResult& run) {
    StepTiming timing =
        design.dense.pipelined() ? time_pipeline(design, plan, run) : time_sequence(run);
    timing.varies = !plan.setup.ideal_memory;
    steady = {timing.cycles, timing.steps};
    return timing;
  };
  const StepTiming timing = time(result);
  if (job.request.input && timing.steps == 1) {
    return steady;  // nothing follows a file's only image
  }
  settle(timing, plan.setup.stages.size(), [&](std::uint64_t images) {
    dense::CompiledCnn longer = dense::compile_dense(cnn, {1, images}, design, {nullptr, false});
    return time(simulate_dense(design, longer.plan.setup, std::move(longer.image), {}, {}));
  });
  return steady;
}

}  // namespace esesim
