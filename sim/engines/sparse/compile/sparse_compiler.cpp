#include "compile/sparse_compiler.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "compile/prune.hpp"
#include "engines/sparse/compile/lowering.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace esesim {
namespace {

/// `pruned` with the trained weights that `loaded` has, or nothing if none was taken away.
std::optional<Graph> unpruned(const std::vector<Matrix>& loaded, const Graph& pruned) {
  std::optional<Graph> graph;
  for (std::size_t index = 0; index < loaded.size(); ++index) {
    if (!loaded[index].synthetic() && loaded[index].weights != pruned.matrices[index].weights) {
      (graph ? *graph : graph.emplace(pruned)).matrices[index] = loaded[index];
    }
  }
  return graph;
}

/// Refuses a graph of which one round needs too many values at once.
void check_round_size(const Graph& network, std::size_t channels) {
  const std::size_t each = values_of_a_stream(network, 1);
  if (each > max_elements / channels) {
    refuse(
        "channels x the values of a stream is {} x {}, past the limit of {} held at once; {}use "
        "--timing-only",
        channels, with_commas(each), with_commas(max_elements),
        each <= max_elements ? "set fewer channels, or " : "");
  }
}

/// A synthetic input has exactly its share of zeros, so it need not be drawn for this.
double count_input_zeros(const Compiled& compiled, const Stimulus& stimulus) {
  double zeros = 0;
  if (const auto& recipe = stimulus.recipe) {
    for (const auto& [index, source] : recipe->sources) {
      const auto features = static_cast<double>(source.features);
      const std::size_t steps = compiled.network.sequences[index].steps.value_or(stimulus.steps);
      const double each = features - std::round(recipe->density * features);
      zeros += source.embedding || source.all_ones
                   ? 0
                   : each * static_cast<double>(steps * stimulus.streams);
    }
    return zeros;
  }
  if (!stimulus.source && stimulus.inputs.empty()) {
    return 0;  // a stage that is run for its timing alone
  }
  std::vector<Value> rounded;
  const Chunks chunks = chunks_of(compiled.network, stimulus);
  InputReader reader(compiled.network, stimulus);
  for (std::size_t number = 0; number < chunks.size(); ++number) {
    const Chunk chunk = chunks[number];
    const SequenceValues<float> inputs = reader.read(chunk);
    for (std::size_t index = 0; index < inputs.size(); ++index) {
      if (!compiled.network.sequences[index].steps || chunk.starts()) {
        quantise_input(index, inputs[index], chunk.streams, compiled.quantised, rounded);
        zeros += static_cast<double>(std::ranges::count(rounded, 0));
      }
    }
  }
  return zeros;
}

PruneRule prune_rule(const Design& design) {
  const auto& params = design.params<sparse::Params>();
  const Pruning& asked = design.prune;
  PruneRule rule{asked.density, asked.method == PruneMethod::balanced ? params.pes : 1,
                 design.seed};
  if (asked.method == PruneMethod::nm) {
    rule.pattern_sets_density = true;
    rule.pattern = [&](const SparseMatrix& weights, double /*density*/) {
      return keep_n_of_m(weights, params.pattern.n, params.pattern.m);
    };
  } else if (asked.method == PruneMethod::block) {
    rule.pattern = [&](const SparseMatrix& weights, double density) {
      return keep_blocks(weights, density, asked.block_rows, asked.block_columns);
    };
  } else if (asked.method == PruneMethod::column) {
    rule.pattern = [&](const SparseMatrix& weights, double density) {
      return keep_equal_columns(weights, density, params.pes);
    };
  }
  return rule;
}

}  // namespace

Compiled compile_sparse(const Graph& graph, const Stimulus& stimulus, const Design& design,
                        const CompileOptions& options) {
  const auto& params = design.params<sparse::Params>();
  Graph lowered = graph.loops.empty() ? lower_to_products(graph, design.seed) : graph;
  if (options.values) {
    check_round_size(lowered, params.channels);
  }
  if (options.values && options.inputs) {
    check_run_size(lowered, round_up(stimulus.streams, params.channels), stimulus.steps);
  }
  const std::vector<Matrix> loaded = lowered.matrices;
  Compiled compiled{{prune(std::move(lowered), prune_rule(design))}};
  compiled.unpruned = unpruned(loaded, compiled.network);
  if (params.bias_column) {
    add_bias_columns(compiled.network);
  }
  compiled.calibrate(stimulus,
                     {.weight_bits = params.format.weight_bits,
                      .activation_bits = params.activation_bits,
                      .table_segments = params.table_segments,
                      .codebook_bits = params.format.codebook_bits,
                      .fine_scales = params.scales == sparse::ScaleGrain::fine,
                      .delta_threshold = params.delta.threshold},
                     options);
  if (options.program) {
    compiled.executable = link_network(compiled.network, compiled.quantised, stimulus.streams,
                                       stimulus.steps, sparse_setup(design), options.base);
    compiled.input_zeros = count_input_zeros(compiled, stimulus);
    auto region = compiled.executable.image.inputs.begin();
    for (std::size_t index = 0; index < compiled.inputs.values.size(); ++index) {
      if (compiled.network.sequences[index].role == Sequence::Role::input) {
        (region++)->bytes =
            compiled.input_bytes(index, compiled.inputs.values[index], stimulus.streams);
      }
    }
  }
  return compiled;
}

sparse::Setup sparse_setup(const Design& design, const Executable& executable) {
  sparse::Setup setup = sparse_setup(design);
  const MatrixStorage storage = executable.storage();
  setup.params.capacity = executable.capacities;
  setup.params.delta.columns = executable.delta_columns;
  setup.params.delta.rows = executable.delta_rows;
  setup.pe_entry_bits = ceil_div(8 * storage.bytes[weight_stream], setup.params.pes);
  setup.pe_pointer_bits = ceil_div(8 * storage.bytes[index_stream], setup.params.pes);
  return setup;
}

std::vector<std::uint8_t> Compiled::input_bytes(std::size_t sequence,
                                                const std::vector<Value>& values,
                                                std::size_t width) const {
  const SequenceLayout rounds{width, executable.layout.channels};
  const std::optional<PixelLayout>& pixels = network.sequences[sequence].layout;
  return pixels ? rounds.pack(pixels->from_map(values, width)) : rounds.pack(values);
}

SequenceValues<Value> Compiled::read_outputs(std::vector<Region> regions) const {
  SequenceValues<Value> outputs;
  auto region = regions.begin();
  for (const Sequence& sequence : network.sequences) {
    outputs.push_back(sequence.role == Sequence::Role::output
                          ? executable.layout.unpack(std::exchange((region++)->bytes, {}))
                          : std::vector<Value>());
  }
  return outputs;
}

}  // namespace esesim
