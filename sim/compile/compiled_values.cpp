#include "compile/compiled_values.hpp"

#include "compile/fine_scales.hpp"
#include "compile/float_reference.hpp"

namespace esesim {
namespace {

/// Keeping the float outputs saves the check a second float run, but must not grow with the run.
bool outputs_are_few(const Graph& network, const Stimulus& stimulus) {
  constexpr std::size_t few = std::size_t{1} << 21U;
  return values_of_role(network, Sequence::Role::output, stimulus.streams, stimulus.steps) <= few;
}

bool same_inputs(const Stimulus& a, const Stimulus& b) {
  return !a.source && !b.source && a.streams == b.streams && a.recipe == b.recipe &&
         a.inputs == b.inputs;
}

}  // namespace

void CompiledValues::calibrate(const Stimulus& stimulus, const Precision& precision,
                               const CompileOptions& options) {
  streams = stimulus.streams;
  steps = stimulus.steps;
  ranges = Ranges(network, 1);
  if (options.values) {
    const Stimulus* other = options.calibration;
    const bool own = other == nullptr || same_inputs(*other, stimulus);
    const bool few = outputs_are_few(network, stimulus);
    FloatReference reference(network);
    each_chunk(network, own ? stimulus : *other,
               [&](const Chunk& chunk, const SequenceValues<float>& given) {
                 SequenceValues<float> outputs = reference.run(chunk, given);
                 if (own && (few || (chunk.streams == streams && chunk.steps == steps))) {
                   float_outputs.push_back(std::move(outputs));
                 }
               });
    ranges = std::move(reference.ranges);
    ranges.of_the_run = other == nullptr;
  }
  if (precision.fine_scales) {
    level_bias_columns(network, ranges);
  }
  quantised = quantise(network, ranges, precision);
  if (options.values && options.inputs && !precision.floating) {
    for (const std::vector<float>& values : whole_inputs(network, stimulus)) {
      const std::size_t sequence = inputs.values.size();
      inputs.saturations +=
          quantise_input(sequence, values, streams, quantised, inputs.values.emplace_back());
    }
  }
}

std::vector<float> in_users_order(const Sequence& sequence, std::vector<float> values,
                                  std::size_t streams) {
  return sequence.layout && !values.empty() ? sequence.layout->to_map(values, streams)
                                            : std::move(values);
}

SequenceValues<float> in_users_order(const Graph& graph, SequenceValues<float> outputs,
                                     std::size_t streams) {
  for (std::size_t index = 0; index < outputs.size(); ++index) {
    outputs[index] = in_users_order(graph.sequences[index], std::move(outputs[index]), streams);
  }
  return outputs;
}

}  // namespace esesim
