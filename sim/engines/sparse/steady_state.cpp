#include <algorithm>
#include <numeric>

#include "engines/sparse/sparse_engine.hpp"
#include "run/run.hpp"

namespace esesim::sparse {
namespace {

/// False for a network that takes its whole input at once, as a CNN does. Its steps are rounds.
bool has_step_loop(const Graph& network) {
  return std::ranges::any_of(network.loops, [](const auto& loop) { return !loop.steps; });
}

/// For one stream, the weights that a step's products would have without sparsity.
double dense_macs_of_step(const Graph& network, std::size_t steps, bool step_loops_only) {
  double macs = 0;
  for (const esesim::Loop& loop : network.loops) {
    const double repeats =
        step_loops_only ? 0 : as_double(loop.steps.value_or(0)) / as_double(steps);
    for (const Node& node : network.nodes_of(loop)) {
      if (node.op == Op::product) {
        const Matrix& matrix = network.matrices[node.matrix];
        macs +=
            (loop.steps ? repeats : 1) * as_double(matrix.rows * (matrix.columns / matrix.blocks));
      }
    }
  }
  return macs;
}

/// One simulation: the user's, or a longer one.
struct TimedRun {
  const Params& params;
  const Program& program;
  std::size_t steps;  ///< in each round
  const BoardResult& board;

  [[nodiscard]] bool has_intervals() const {
    return std::ranges::any_of(program.loops, [](const auto& loop) { return loop.timed; });
  }

  /// A loop's step takes the longer of two intervals: between the scheduler's ends of steps, and
  /// between their last writes. The first misses a queue of writes that is still growing, and the
  /// second misses writes that bunch up behind a late one.
  [[nodiscard]] StepTiming by_intervals() const {
    const Statistics& counts = board.statistics;
    StepTiming timing{.steps = steps * program.header.rounds};
    Cycle in_loops = 0;
    for (std::size_t index = 0; index < program.loops.size(); ++index) {
      if (const Loop& loop = program.loops[index]; loop.timed) {
        timing.cycles += std::max(counts.mean_interval("step_ends", index),
                                  counts.mean_interval("step_writes", index));
        const auto phases =
            counts.list("phase_cycles").subspan(loop.phases.first, loop.phases.count);
        in_loops = std::accumulate(phases.begin(), phases.end(), in_loops);
      }
    }
    // What the intervals miss still shows between the first fetch and the last write.
    const double missed =
        as_double(in_loops + counts["scheduler.final"]) - timing.cycles * as_double(timing.steps);
    // While the buffers fill, they take the memory from those who need it now.
    const double waits =
        as_double(counts["scheduler.fetch"] + counts["scheduler.store"]) + weight_waits();
    const double filling = waits * std::min(1.0, buffered_steps() / as_double(timing.steps));
    timing.doubt = std::max(missed, filling);
    return timing;
  }

  /// Without intervals, the steps share the whole run.
  [[nodiscard]] StepTiming by_total() const {
    const Statistics& counts = board.statistics;
    const std::uint64_t all_steps = steps * program.header.rounds;
    // A next step would fetch its first weights while this one's vector work ends.
    Cycle last_product = 0;
    for (std::size_t phase = 0; phase < program.phases.size(); ++phase) {
      if (program.phases[phase].product.rows > 0) {
        last_product = counts.at("last_matrix_end", phase);
      }
    }
    const double overlap = std::min(weight_waits(), as_double(board.cycles - last_product));
    return {as_double(board.cycles) / as_double(all_steps), all_steps,
            as_double(counts["first_launch"] + counts["scheduler.final"]) + overlap};
  }

  /// Sets the time of a step in `result`, and the rates of arithmetic that follow from it.
  void report(Result& result, const Graph& network, const StepTiming& timing) const {
    const bool intervals = has_intervals();
    const Statistics& counts = board.statistics;
    const double stream_steps = as_double(program.header.streams * (intervals ? steps - 1 : steps));
    const double macs = as_double(counts[intervals ? "steady_macs" : "phase_macs"]) / stream_steps;
    const double fillers =
        as_double(counts[intervals ? "steady_fillers" : "fillers"]) / stream_steps;
    result.steady = {timing.cycles, timing.steps};
    const auto rate = [&](double macs_of_step) {
      return 2 * macs_of_step * result.steps_per_s() / 1e9;
    };
    result.gops = {rate(macs), rate(macs + fillers),
                   rate(dense_macs_of_step(network, steps, intervals)),
                   gops(result.design, as_double(params.pes) * params.channels, 1)};
  }

  /// The cycles for which the average PE waited for weights.
  [[nodiscard]] double weight_waits() const {
    const Statistics& counts = board.statistics;
    return as_double(counts["pe_cycles.wait_weights"] + counts["starved_by_memory"]) / params.pes /
           params.channels;
  }

  /// The steps for which the weight buffer or the pointer buffer can fetch ahead.
  [[nodiscard]] double buffered_steps() const {
    const auto steps_in = [](std::uint64_t half_bits, const Extent& stream) {
      return stream.bytes > 0 ? as_double(2 * half_bits / 8) / as_double(stream.bytes) : 0;
    };
    return std::max(
        steps_in(params.buffer_entries * params.entry_row_bits(), program.header.weights),
        steps_in(params.buffer_pointers * params.pointer_row_bits(), program.header.pointers));
  }
};

/// An input of `streams` x `steps`, made by joining the streams of `source` end to end.
Stimulus joined(const Graph& network, const Stimulus& source, std::size_t streams,
                std::size_t steps) {
  Stimulus longer{streams, steps, SequenceValues<float>(network.sequences.size())};
  const std::size_t used = std::min(source.streams, streams * ceil_div(steps, source.steps));
  const SequenceValues<float> inputs =
      InputReader(network, source).read({source.streams, source.steps, 0, used});
  for (std::size_t index = 0; index < network.sequences.size(); ++index) {
    const Sequence& sequence = network.sequences[index];
    if (sequence.role != Sequence::Role::input) {
      continue;
    }
    const std::size_t held = inputs[index].size() / used;
    const std::size_t wanted = sequence.steps ? held : sequence.elements(steps);
    for (std::size_t element = 0; element < wanted; ++element) {
      for (std::size_t stream = 0; stream < streams; ++stream) {
        const std::size_t from = (element / held * streams + stream) % used;
        longer.inputs[index].push_back(inputs[index][element % held * used + from]);
      }
    }
  }
  return longer;
}

/// The job's input, made `count` steps long: one round of so many steps, or so many rounds. It has
/// values only if they decide the timing.
Stimulus lengthened(const Job& job, const Graph& network, std::size_t count) {
  const Design& design = job.request.design;
  const auto& params = design.params<Params>();
  const Stimulus& given = job.stimulus;
  const std::size_t width = std::min<std::size_t>(given.streams, params.channels);
  const std::size_t parts = ceil_div(count, given.steps);
  const std::size_t streams = has_step_loop(network) ? width : width * parts;
  const std::size_t steps = has_step_loop(network) ? count : given.steps;
  check_run_size(network, round_up(streams, params.channels), steps);
  if (!params.skips_columns()) {
    return {streams, steps};
  }
  if (!given.recipe) {
    return joined(network, given, streams, steps);
  }
  // A few synthetic steps are too small a sample to repeat.
  const Stimulus fresh = job.workload.interface->synthesise(job.workload.network, width * parts,
                                                            job.request.steps, design.seed);
  return joined(network, fresh, streams, steps);
}

}  // namespace

void add_steady_state(Result& result, const Compiled& compiled, const Job& job) {
  const Design& design = job.request.design;
  const Graph& network = compiled.network;
  Setup setup = sparse_setup(design);
  setup.values = setup.params.skips_columns();
  setup.params.capacity.sequences = 0;  // The longer run only stands in for more of the user's.
  const bool synthetic = !job.request.input;

  const auto time = [&](const TimedRun& run) {
    StepTiming timing = run.has_intervals() ? run.by_intervals() : run.by_total();
    timing.varies = !setup.weights_resident() || !setup.vectors_resident() ||
                    (setup.params.skips_columns() && synthetic);
    run.report(result, network, timing);
    return timing;
  };
  const TimedRun own{setup.params, compiled.executable.program, compiled.steps, result.board};
  const StepTiming timing = time(own);
  if (!synthetic && !own.has_intervals()) {
    return;  // a file of one step is a batch, and nothing follows it
  }
  const std::uint64_t length = has_step_loop(network) ? compiled.steps : timing.steps;
  settle(timing, length, 1, [&](std::uint64_t count) {
    const Stimulus input = lengthened(job, network, count);
    Executable longer =
        link_network(network, compiled.quantised, input.streams, input.steps, setup);
    feed_image(longer.image, network, input, setup.values, value_coding(compiled), nullptr);
    const BoardResult again =
        simulate_image(design, setup, std::move(longer.image), longer.states, {});
    return time({setup.params, longer.program, input.steps, again});
  });
}

}  // namespace esesim::sparse
