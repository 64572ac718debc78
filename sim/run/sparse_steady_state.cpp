#include <algorithm>
#include <numeric>

#include "run/settling.hpp"
#include "run/steady_state.hpp"

namespace esesim {
namespace {

double count_of(std::uint64_t count) { return static_cast<double>(count); }

/// False for a network that takes its whole input at once, as a CNN does. Its steps are rounds.
bool has_step_loop(const Graph& network) {
  return std::ranges::any_of(network.loops, [](const Loop& loop) { return !loop.steps; });
}

/// For one stream, the weights that a step's products would have without sparsity.
double dense_macs_of_step(const Graph& network, std::size_t steps, bool step_loops_only) {
  double macs = 0;
  for (const Loop& loop : network.loops) {
    const double repeats = step_loops_only ? 0 : count_of(loop.steps.value_or(0)) / count_of(steps);
    for (const Node& node : network.nodes_of(loop)) {
      if (node.op == Op::product) {
        const Matrix& matrix = network.matrices[node.matrix];
        macs +=
            (loop.steps ? repeats : 1) * count_of(matrix.rows * (matrix.columns / matrix.blocks));
      }
    }
  }
  return macs;
}

/// One simulation: the user's, or a longer one.
class TimedRun {
 public:
  TimedRun(const sparse::Params& params, const sparse::Program& program, std::size_t steps,
           const SparseResult& result)
      : params_(params), program_(program), steps_(steps), result_(result) {}

  [[nodiscard]] bool has_intervals() const {
    return std::ranges::any_of(program_.loops, [](const auto& loop) { return loop.timed != 0; });
  }

  /// A loop's step takes the longer of two intervals: between the scheduler's ends of steps, and
  /// between their last writes. The first misses a queue of writes that is still growing, and the
  /// second misses writes that bunch up behind a late one.
  [[nodiscard]] StepTiming by_intervals() const {
    const Statistics& counts = result_.statistics;
    StepTiming timing{.steps = steps_ * program_.header.rounds};
    Cycle in_loops = 0;
    for (std::size_t index = 0; index < program_.loops.size(); ++index) {
      if (const sparse::Loop& loop = program_.loops[index]; loop.timed != 0) {
        timing.cycles += std::max(counts.mean_interval("step_ends", index),
                                  counts.mean_interval("step_writes", index));
        const auto phases =
            counts.list("phase_cycles").subspan(loop.phases.first, loop.phases.count);
        in_loops = std::accumulate(phases.begin(), phases.end(), in_loops);
      }
    }
    // What the intervals miss still shows between the first fetch and the last write.
    const double missed =
        count_of(in_loops + counts["scheduler.final"]) - timing.cycles * count_of(timing.steps);
    // While the buffers fill, they take the memory from those who need it now.
    const double waits =
        count_of(counts["scheduler.fetch"] + counts["scheduler.store"] - counts["handshakes"]) +
        weight_waits();
    const double filling = waits * std::min(1.0, buffered_steps() / count_of(timing.steps));
    timing.doubt = std::max(missed, filling);
    return timing;
  }

  /// Without intervals, the steps share the whole run.
  [[nodiscard]] StepTiming by_total() const {
    const Statistics& counts = result_.statistics;
    const std::uint64_t steps = steps_ * program_.header.rounds;
    // A next step would fetch its first weights while this one's vector work ends.
    Cycle last_product = 0;
    for (std::size_t phase = 0; phase < program_.phases.size(); ++phase) {
      if (program_.phases[phase].product.rows > 0) {
        last_product = counts.at("last_matrix_end", phase);
      }
    }
    const double overlap = std::min(weight_waits(), count_of(result_.board.cycles - last_product));
    return {count_of(result_.board.cycles) / count_of(steps), steps,
            count_of(counts["first_launch"] + counts["scheduler.final"]) + overlap};
  }

  [[nodiscard]] SparseSteadyState state(const Graph& network, const StepTiming& timing) const {
    const bool intervals = has_intervals();
    const Statistics& counts = result_.statistics;
    const double steps = count_of(program_.header.streams * (intervals ? steps_ - 1 : steps_));
    return {{timing.cycles, timing.steps},
            count_of(counts[intervals ? "steady_macs" : "phase_macs"]) / steps,
            count_of(counts[intervals ? "steady_fillers" : "fillers"]) / steps,
            dense_macs_of_step(network, steps_, intervals)};
  }

 private:
  /// The cycles for which the average PE waited for weights.
  [[nodiscard]] double weight_waits() const {
    const Statistics& counts = result_.statistics;
    return count_of(counts["pe_cycles.wait_weights"] + counts["starved_by_memory"]) / params_.pes /
           params_.channels;
  }

  /// The steps for which the weight buffer or the pointer buffer can fetch ahead.
  [[nodiscard]] double buffered_steps() const {
    const auto steps = [](std::uint64_t half_bits, const sparse::Extent& stream) {
      return stream.bytes > 0 ? count_of(2 * half_bits / 8) / count_of(stream.bytes) : 0;
    };
    return std::max(
        steps(params_.buffer_entries * params_.entry_row_bits(), program_.header.weights),
        steps(params_.buffer_pointers * params_.pointer_row_bits(), program_.header.pointers));
  }

  const sparse::Params& params_;
  const sparse::Program& program_;
  std::size_t steps_;
  const SparseResult& result_;
};

/// An input of `streams` x `steps`, made by joining the streams of `source` end to end.
Stimulus joined(const Graph& network, const Stimulus& source, std::size_t streams,
                std::size_t steps) {
  check_run_size(network, streams, steps);
  Stimulus longer{streams, steps, SequenceValues<float>(network.sequences.size())};
  for (std::size_t index = 0; index < network.sequences.size(); ++index) {
    const Sequence& sequence = network.sequences[index];
    if (sequence.role != Sequence::Role::input) {
      continue;
    }
    const std::size_t held = source.inputs[index].size() / source.streams;
    const std::size_t wanted = sequence.steps ? held : sequence.elements(steps);
    for (std::size_t element = 0; element < wanted; ++element) {
      for (std::size_t stream = 0; stream < streams; ++stream) {
        const std::size_t from = (element / held * streams + stream) % source.streams;
        longer.inputs[index].push_back(
            source.inputs[index][element % held * source.streams + from]);
      }
    }
  }
  return longer;
}

/// The job's input, made `count` steps long: one round of so many steps, or so many rounds.
Stimulus lengthened(const Job& job, const Graph& network, std::size_t count) {
  const Design& design = job.request.design;
  const Stimulus& given = job.stimulus;
  const std::size_t width = std::min<std::size_t>(given.streams, design.sparse.channels);
  const std::size_t parts = ceil_div(count, given.steps);
  // Where values decide the timing, a few synthetic steps are too small a sample to repeat.
  std::optional<Stimulus> fresh;
  if (design.sparse.skip_zeros && !job.request.input) {
    fresh = job.workload.interface->synthesise(job.workload.network, width * parts,
                                               job.request.steps, design.seed);
  }
  const Stimulus& source = fresh ? *fresh : given;
  return has_step_loop(network) ? joined(network, source, width, count)
                                : joined(network, source, width * parts, given.steps);
}

}  // namespace

SparseSteadyState sparse_steady_state(const Job& job, const Compiled& compiled,
                                      const SparseResult& result) {
  const Design& design = job.request.design;
  const Graph& network = compiled.network;
  sparse::Setup setup = sparse_setup(design);
  setup.values = design.sparse.skip_zeros;
  const bool synthetic = !job.request.input;

  SparseSteadyState steady;
  const auto time = [&](const TimedRun& run) {
    StepTiming timing = run.has_intervals() ? run.by_intervals() : run.by_total();
    timing.varies = !setup.weights_resident() || !setup.vectors_resident() ||
                    (design.sparse.skip_zeros && synthetic);
    steady = run.state(network, timing);
    return timing;
  };
  const TimedRun own(design.sparse, compiled.executable.program, compiled.steps, result);
  const StepTiming timing = time(own);
  if (!synthetic && !own.has_intervals()) {
    return steady;  // a file of one step is a batch, and nothing follows it
  }
  settle(timing, 1, [&](std::uint64_t count) {
    const Stimulus input = lengthened(job, network, count);
    Executable longer =
        link_network(network, compiled.quantised, quantise_inputs(input, compiled.quantised).values,
                     input.streams, input.steps, setup);
    const SparseResult again =
        simulate_sparse(design, setup, std::move(longer.image), longer.states, {});
    return time(TimedRun(design.sparse, longer.program, input.steps, again));
  });
  return steady;
}

}  // namespace esesim
