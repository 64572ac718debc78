#include "workload/layers/list_interface.hpp"

#include <algorithm>
#include <cmath>

#include "support/error.hpp"
#include "workload/random.hpp"

namespace esesim {
namespace {

Array embedded_tokens(const Array& table, const Array& tokens) {
  if (tokens.shape.empty() || tokens.shape.size() > 2 || tokens.values.empty()) {
    refuse("the shape is {}, but an embedding takes tokens as [steps] or [streams, steps]",
           shape_text(tokens.shape));
  }
  const std::size_t width = table.shape[1];
  Array array{tokens.shape, {}};
  array.shape.push_back(width);
  array.values.reserve(element_count(array.shape));
  for (const float token : tokens.values) {
    if (token < 0 || token >= static_cast<float>(table.shape[0]) || token != std::floor(token)) {
      refuse("token {} is not a whole number from 0 to {}", token, table.shape[0] - 1);
    }
    const auto row =
        std::span(table.values).subspan(static_cast<std::size_t>(token) * width, width);
    array.values.insert(array.values.end(), row.begin(), row.end());
  }
  return array;
}

Shape state_shape(std::size_t slices, const Stimulus& stimulus, std::size_t size) {
  return stimulus.has_stream_axis ? Shape{slices, stimulus.streams, size} : Shape{slices, size};
}

}  // namespace

std::map<std::string, std::vector<std::size_t>> ListInterface::state_arrays(
    const Network& network, Sequence::Role role) const {
  std::map<std::string, std::vector<std::size_t>> arrays;
  for (std::size_t index = 0; index < states.size(); ++index) {
    if (states[index].role == role) {
      arrays[states[index].array].push_back(network.sequences.size() - states.size() + index);
    }
  }
  return arrays;
}

Network ListInterface::streams_of(const Network& network) const {
  Network part;
  part.tensors = network.tensors;
  part.layers = network.layers;
  part.sequences = network.sequences;
  part.sequences.resize(network.sequences.size() - states.size());
  return part;
}

Stimulus ListInterface::accept(const Network& network, Arrays arrays,
                               std::optional<std::size_t> steps) const {
  const auto initial = state_arrays(network, Sequence::Role::input);
  Arrays given;
  for (const auto& [name, sequences] : initial) {
    if (!arrays.contains(name)) {
      refuse("there is no array named '{}'; initial_state needs a .npz that has it beside 'input'",
             name);
    }
    given.insert(arrays.extract(name));
  }
  const auto input = arrays.size() == 1 ? arrays.begin() : arrays.find("input");
  if (embedding && input != arrays.end()) {
    input->second = embedded_tokens(*embedding, input->second);
  }
  Stimulus stimulus = StreamInterface().accept(streams_of(network), std::move(arrays), steps);
  stimulus.inputs.resize(network.sequences.size());
  for (const auto& [name, sequences] : initial) {
    const Array& array = given.at(name);
    const std::size_t size = network.sequences[sequences[0]].features;
    if (const Shape shape = state_shape(sequences.size(), stimulus, size); array.shape != shape) {
      refuse("'{}' has shape {}, but this layer and input need {}", name, shape_text(array.shape),
             shape_text(shape));
    }
    for (std::size_t slice = 0; slice < sequences.size(); ++slice) {
      stimulus.inputs[sequences[slice]] =
          transposed(std::span(array.values).subspan(slice * stimulus.streams * size),
                     stimulus.streams, size, size);
    }
  }
  return stimulus;
}

Stimulus ListInterface::synthesise(const Network& network, std::size_t channels,
                                   std::optional<std::size_t> steps, unsigned seed) const {
  Stimulus stimulus = StreamInterface(density).synthesise(network, channels, steps, seed);
  if (embedding) {
    Array tokens{{channels, stimulus.steps}, {}};
    for (std::size_t stream = 0; stream < channels; ++stream) {
      Random random(seed, "tokens", stream);
      std::generate_n(std::back_inserter(tokens.values), stimulus.steps,
                      [&] { return static_cast<float>(random.below(embedding->shape[0])); });
    }
    const std::size_t elements = network.sequences[0].elements(stimulus.steps);
    stimulus.inputs[0] =
        transposed(embedded_tokens(*embedding, tokens).values, channels, elements, elements);
  }
  return stimulus;
}

Arrays ListInterface::present(const Network& network, const Stimulus& stimulus,
                              SequenceValues<float> outputs) const {
  Arrays arrays;
  for (const auto& [name, sequences] : state_arrays(network, Sequence::Role::output)) {
    const std::size_t size = network.sequences[sequences[0]].features;
    Array& array = arrays[name] = {state_shape(sequences.size(), stimulus, size), {}};
    for (const std::size_t sequence : sequences) {
      const auto slice = transposed(outputs[sequence], size, stimulus.streams, stimulus.streams);
      array.values.insert(array.values.end(), slice.begin(), slice.end());
    }
  }
  arrays.merge(StreamInterface().present(streams_of(network), stimulus, std::move(outputs)));
  if (ending != Ending::none) {
    Array& output = arrays.at("output");
    softmax_rows(output.values, output.shape.back(), ending == Ending::log_softmax);
  }
  return arrays;
}

}  // namespace esesim
