#include "compile/sparse_compiler.hpp"

#include <cmath>
#include <utility>

#include "compile/bias_column.hpp"
#include "compile/prune.hpp"

namespace esesim {

Compiled compile_sparse(const Network& network, const Stimulus& stimulus, const Design& design,
                        const CompileOptions& options) {
  Compiled compiled;
  compiled.network = prune(network, design);
  if (design.sparse.bias_column) {
    compiled.network = with_bias_columns(std::move(compiled.network));
  }
  compiled.streams = stimulus.streams;
  compiled.steps = stimulus.steps;
  Ranges ranges(network.tensors.size(), 1);
  if (options.values) {
    FloatRun run = run_float(compiled.network, stimulus);
    compiled.float_outputs = std::move(run.outputs);
    ranges = options.calibration != nullptr
                 ? run_float(compiled.network, *options.calibration).ranges
                 : run.ranges;
  }
  compiled.quantised = quantise(compiled.network, ranges, design.sparse);
  compiled.inputs = quantise_inputs(stimulus, compiled.quantised);
  compiled.executable =
      link_network(compiled.network, compiled.quantised, compiled.inputs.values, stimulus.streams,
                   stimulus.steps, sparse_setup(design), options.base);
  return compiled;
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

SequenceValues<float> Compiled::to_float(const SequenceValues<Value>& outputs) const {
  SequenceValues<float> reals;
  for (const std::vector<Value>& sequence : outputs) {
    const double scale = std::ldexp(1.0, -quantised.scales.sequences[reals.size()]);
    std::ranges::transform(sequence, reals.emplace_back(sequence.size()).begin(),
                           [=](Value value) { return static_cast<float>(value * scale); });
  }
  return reals;
}

}  // namespace esesim
