#include "workload/interface.hpp"

#include <algorithm>
#include <cmath>

#include "support/error.hpp"
#include "support/text.hpp"
#include "workload/random.hpp"

namespace esesim {
namespace {

Array take_input(Arrays& arrays, const Sequence& sequence, bool alone) {
  const auto found = alone && arrays.size() == 1 ? arrays.begin() : arrays.find(sequence.name);
  if (found == arrays.end()) {
    refuse("there is no array named '{}'", sequence.name);
  }
  Array array = std::move(found->second);
  arrays.erase(found);
  const Shape& shape = array.shape;
  if (shape.empty() || shape.size() > 3 || shape.back() != sequence.features ||
      array.values.empty()) {
    refuse("the shape is {0}, but the workload takes [steps, {1}] or [streams, steps, {1}]",
           shape_text(shape), sequence.features);
  }
  return array;
}

}  // namespace

void check_run_size(const Network& network, std::size_t streams, std::size_t steps) {
  std::size_t elements = 0;
  for (const Sequence& sequence : network.sequences) {
    elements += sequence.elements(steps);
  }
  for (const Tensor& tensor : network.tensors) {
    elements += tensor.size;
  }
  if (elements > most_elements / streams) {
    refuse(
        "{} streams of {} steps are past the limit of {} values in a run's inputs, outputs and "
        "vectors",
        with_commas(streams), with_commas(steps), with_commas(most_elements));
  }
}

Stimulus StreamInterface::accept(const Network& network, Arrays arrays,
                                 std::optional<std::size_t> steps) const {
  const bool alone =
      std::ranges::count(network.sequences, Sequence::Role::input, &Sequence::role) == 1;
  Stimulus stimulus;
  std::optional<Shape> leading;
  for (const Sequence& sequence : network.sequences) {
    std::vector<float>& values = stimulus.inputs.emplace_back();
    if (sequence.role != Sequence::Role::input) {
      continue;
    }
    const Array array = take_input(arrays, sequence, alone);
    stimulus.has_step_axis = array.shape.size() > 1;
    const Shape outer =
        stimulus.has_step_axis ? Shape(array.shape.begin(), array.shape.end() - 1) : Shape{1};
    if (std::exchange(leading, outer).value_or(outer) != outer) {
      refuse("'{}' differs from the other inputs in its streams or steps", sequence.name);
    }
    if (steps > outer.back()) {
      refuse("--steps is {}, but the input has only {}", steps.value_or(0), outer.back());
    }
    stimulus.has_stream_axis = outer.size() == 2;
    stimulus.streams = stimulus.has_stream_axis ? outer[0] : 1;
    stimulus.steps = steps.value_or(outer.back());
    check_run_size(network, stimulus.streams, stimulus.steps);
    values = transposed(array.values, stimulus.streams, sequence.elements(stimulus.steps),
                        sequence.elements(outer.back()));
  }
  if (!arrays.empty()) {
    refuse("the workload has no input named '{}'", arrays.begin()->first);
  }
  return stimulus;
}

Stimulus StreamInterface::synthesise(const Network& network, std::size_t channels,
                                     std::optional<std::size_t> steps, unsigned seed) const {
  const bool recurrent = std::ranges::any_of(network.layers, &Layer::recurrent);
  Stimulus stimulus{channels, steps.value_or(recurrent ? 4 : 1), {}};
  check_run_size(network, channels, stimulus.steps);
  for (const Sequence& sequence : network.sequences) {
    std::vector<float>& values = stimulus.inputs.emplace_back();
    if (sequence.role != Sequence::Role::input) {
      continue;
    }
    std::vector<Random> randoms;
    for (std::size_t stream = 0; stream < channels; ++stream) {
      randoms.emplace_back(seed, sequence.name, stream);
    }
    // Every step has exactly its share of non-zeros, none so small that it rounds to zero.
    const auto nonzeros =
        static_cast<std::size_t>(std::llround(density_ * static_cast<double>(sequence.features)));
    std::vector<std::size_t> wanted(channels);
    values.resize(sequence.elements(stimulus.steps) * channels);
    for (std::size_t element = 0; element < sequence.elements(stimulus.steps); ++element) {
      const std::size_t left = sequence.features - element % sequence.features;
      for (std::size_t stream = 0; stream < channels; ++stream) {
        wanted[stream] = left == sequence.features ? nonzeros : wanted[stream];
        if (wanted[stream] == left || randoms[stream].below(left) < wanted[stream]) {
          values[element * channels + stream] = randoms[stream].signed_unit(0.0625F);
          --wanted[stream];
        }
      }
    }
  }
  return stimulus;
}

Arrays StreamInterface::present(const Network& network, const Stimulus& stimulus,
                                SequenceValues<float> outputs) const {
  Arrays arrays;
  for (std::size_t index = 0; index < network.sequences.size(); ++index) {
    const Sequence& sequence = network.sequences[index];
    if (sequence.role == Sequence::Role::output) {
      Shape shape = {sequence.steps.value_or(stimulus.steps), sequence.features};
      if (stimulus.has_stream_axis) {
        shape.insert(shape.begin(), stimulus.streams);
      } else if (!stimulus.has_step_axis) {
        shape.erase(shape.begin());
      }
      arrays[sequence.name] = {
          shape, transposed(std::exchange(outputs[index], {}), sequence.elements(stimulus.steps),
                            stimulus.streams, stimulus.streams)};
    }
  }
  return arrays;
}

}  // namespace esesim
