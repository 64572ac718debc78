#include "workload/onnx/graph_interface.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "support/error.hpp"
#include "workload/onnx/rearrange.hpp"
#include "workload/random.hpp"

namespace esesim::importer {
namespace {

/// Finds the elements of each stream and step in a whole array.
class ArrayPlaces {
 public:
  ArrayPlaces(const Layout& layout, const Stimulus& run) : firsts_(layout.size()) {
    const std::array counts = {run.streams, run.steps};
    for (std::size_t element = 0; element < firsts_.size(); ++element) {
      firsts_[element] = element;
    }
    for (const Mark& mark : layout.marks) {
      const std::size_t within = layout.within(mark);
      for (std::size_t& first : firsts_) {
        first += first / within * within * (counts.at(mark.role) - 1);
      }
      for (std::size_t& stride : strides_) {
        stride *= counts.at(mark.role);
      }
      strides_.at(mark.role) = within;
    }
  }

  [[nodiscard]] std::size_t at(std::size_t element, std::size_t stream, std::size_t step) const {
    return firsts_[element] + stream * strides_[stream_role] + step * strides_[step_role];
  }

 private:
  std::vector<std::size_t> firsts_;
  std::array<std::size_t, 2> strides_ = {};
};

Counts counts_of(const Stimulus& stimulus) { return {stimulus.streams, stimulus.steps}; }

Layout with_first_axis(const Layout& layout, Role role) {
  Layout wider = with_rank(layout, layout.rank() + 1);
  wider.marks.insert(wider.marks.begin(), {role, 0});
  return wider;
}

/// `token(element, stream, step)` chooses each row.
template <class Token>
void look_up_rows(const Feed& feed, const Value& table, std::size_t streams, const Token& token,
                  std::vector<float>& values) {
  const auto reals = table.reals();
  const auto rows = static_cast<float>(table.layout.shape[0]);
  const std::size_t width = table.layout.size_from(1);
  for (std::size_t step = 0, first = 0; first < values.size(); ++step) {
    for (const Run& run : feed.tokens.list()) {
      for (std::size_t index = 0; index < run.count; ++index, first += width * streams) {
        for (std::size_t stream = 0; stream < streams; ++stream) {
          const float id = token(run.offset + index, stream, step);
          if (id != std::trunc(id) || id < -rows || id >= rows) {
            refuse("{} is not one of the {} rows of {}", id, rows, feed.node);
          }
          const float* row = &(*reals)[static_cast<std::size_t>(id < 0 ? id + rows : id) * width];
          for (std::size_t column = 0; column < width; ++column) {
            values[first + column * streams + stream] = row[column];
          }
        }
      }
    }
  }
}

void apply_host_softmax(const HostSoftmax& softmax, const Counts& counts,
                        std::vector<float>& values) {
  const Layout whole{softmax.layout.whole_shape(counts)};
  const std::size_t span = whole.size_from(softmax.first_axis);
  const std::size_t inner = whole.size_from(softmax.end_axis);
  if (inner == 1) {
    softmax_rows(values, span, softmax.logarithm);
    return;
  }
  for (std::size_t first = 0; first < values.size(); first += span) {
    const auto block = std::span(values).subspan(first, span);
    std::vector<float> rows = transposed(block, span / inner, inner, inner);
    softmax_rows(rows, span / inner, softmax.logarithm);
    std::ranges::copy(transposed(rows, inner, span / inner, span / inner), block.begin());
  }
}

}  // namespace

GraphInterface::GraphInterface(const Dataflow& flow, const LoopPlan& plan)
    : counts_(flow.counts),
      least_steps_(flow.least_steps),
      streaming_(flow.streaming),
      has_time_axis_(flow.has_time_axis),
      recurrent_(flow.streaming || std::ranges::any_of(flow.layers, &Layer::recurrent)),
      inputs_(flow.inputs),
      outputs_(flow.outputs),
      places_(plan.outputs) {
  for (const GraphInput& input : inputs_) {
    has_batch_axis_ |= input.layout.find(stream_role) != nullptr;
  }
  for (const Feed& feed : flow.feeds) {
    if (plan.sequence_of_operation.contains(feed.operation)) {
      feeds_[plan.sequence_of_operation.at(feed.operation)] = feed;
    }
  }
}

Layout GraphInterface::array_layout(Layout layout, const Stimulus& stimulus) const {
  if (streaming_ || (!has_time_axis_ && stimulus.steps > 1)) {
    layout = with_first_axis(streaming_ ? Layout{{layout.size()}} : layout, step_role);
  }
  if (has_batch_axis_ || (!stimulus.has_stream_axis && stimulus.streams == 1)) {
    return layout;
  }
  if (stimulus.has_stream_axis || layout.rank() == 0 || layout.shape[0] != 1 ||
      !layout.marks_on(0).empty()) {
    return with_first_axis(layout, stream_role);
  }
  layout.marks.insert(layout.marks.begin(), {stream_role, 0});
  return layout;
}

/// A graph for a batch of one takes more streams on a new first axis, or, if it is not recurrent,
/// in place of a first axis of 1.
Stimulus GraphInterface::measure(const std::vector<Array>& arrays) const {
  Stimulus stimulus;
  stimulus.has_stream_axis = false;
  const Shape& first = arrays[0].shape;
  const Layout plain = array_layout(inputs_[0].layout, stimulus);
  if (!has_batch_axis_ && !first.empty()) {
    stimulus.has_stream_axis = first.size() == plain.rank() + 1;
    const bool in_place = !recurrent_ && first.size() == plain.rank() && plain.shape[0] == 1 &&
                          plain.marks_on(0).empty();
    stimulus.streams = in_place ? first[0] : 1;
  }
  std::vector<Layout> layouts;
  Counts counts = {std::nullopt, counts_[step_role]};
  for (const Array& array : arrays) {
    const GraphInput& input = inputs_[layouts.size()];
    const Layout& layout = layouts.emplace_back(array_layout(input.layout, stimulus));
    const std::string wanted = layout.text(counts);
    for (const Mark& mark : layout.marks) {
      std::optional<std::size_t>& count = counts.at(mark.role);
      if (!count && mark.axis < array.shape.size()) {
        count = array.shape[mark.axis] / layout.shape[mark.axis];
      }
    }
    if (array.shape != layout.whole_shape(counts) || array.values.empty()) {
      refuse("the shape is {}, but {}", shape_text(array.shape),
             streaming_ ? fmt::format("'{0}' takes [steps, {1}] or [streams, steps, {1}]",
                                      input.name, input.layout.size())
                        : fmt::format("the graph's input '{}' is {}", input.name, wanted));
    }
  }
  stimulus.streams = counts[stream_role].value_or(1);
  stimulus.steps = counts[step_role].value_or(1);
  return stimulus;
}

void GraphInterface::check_steps(std::size_t steps) const {
  if (steps < least_steps_) {
    refuse("the run has {} steps, but the graph picks from at least {}", steps, least_steps_);
  }
}

Stimulus GraphInterface::accept(const Network& network, Arrays arrays,
                                std::optional<std::size_t> steps) const {
  std::vector<Array> given;
  for (const GraphInput& input : inputs_) {
    const auto found =
        inputs_.size() == 1 && arrays.size() == 1 ? arrays.begin() : arrays.find(input.name);
    if (found == arrays.end()) {
      refuse("there is no array named '{}'; several inputs come by name in an .npz", input.name);
    }
    given.push_back(std::move(arrays.extract(found).mapped()));
  }
  if (!arrays.empty()) {
    refuse("the graph needs no input named '{}'", arrays.begin()->first);
  }
  const Stimulus held = measure(given);
  if (steps > held.steps) {
    refuse("--steps is {}, but the input has only {}", steps.value_or(0), held.steps);
  }
  Stimulus stimulus = held;
  stimulus.steps = steps.value_or(held.steps);
  check_steps(stimulus.steps);
  check_run_size(network, stimulus.streams, stimulus.steps);
  stimulus.inputs.resize(network.sequences.size());
  for (const auto& [index, feed] : feeds_) {
    const Sequence& sequence = network.sequences[index];
    const ArrayPlaces places(array_layout(inputs_[feed.input].layout, held), held);
    const std::vector<float>& array = given[feed.input].values;
    const auto read = [&](std::size_t element, std::size_t stream, std::size_t step) {
      return array[places.at(element, stream, step)];
    };
    std::vector<float>& values = stimulus.inputs[index];
    values.resize(sequence.elements(stimulus.steps) * stimulus.streams);
    if (feed.table) {
      look_up_rows(feed, *feed.table, stimulus.streams, read, values);
      continue;
    }
    auto value = values.begin();
    for (std::size_t step = 0; value != values.end(); ++step) {
      for (std::size_t element = 0; element < sequence.features; ++element) {
        for (std::size_t stream = 0; stream < stimulus.streams; ++stream) {
          *value++ = read(element, stream, step);
        }
      }
    }
  }
  return stimulus;
}

Stimulus GraphInterface::synthesise(const Network& network, std::size_t channels,
                                    std::optional<std::size_t> steps, unsigned seed) const {
  const std::size_t usual = recurrent_ && (streaming_ || has_time_axis_) ? 4 : 1;
  const std::size_t count =
      steps.value_or(counts_[step_role].value_or(std::max(usual, least_steps_)));
  check_steps(count);
  Stimulus stimulus = StreamInterface().synthesise(network, channels, count, seed);
  for (const auto& [index, feed] : feeds_) {
    if (!feed.table) {
      continue;
    }
    std::vector<Random> randoms;
    for (std::size_t stream = 0; stream < channels; ++stream) {
      randoms.emplace_back(seed, inputs_[feed.input].name, stream);
    }
    const std::size_t rows = feed.table->layout.shape[0];
    const auto draw = [&](std::size_t, std::size_t stream, std::size_t) {
      return static_cast<float>(randoms[stream].below(rows));
    };
    look_up_rows(feed, *feed.table, channels, draw, stimulus.inputs[index]);
  }
  return stimulus;
}

Arrays GraphInterface::present(const Network& /*network*/, const Stimulus& stimulus,
                               SequenceValues<float> outputs) const {
  Arrays arrays;
  for (std::size_t index = 0; index < outputs_.size(); ++index) {
    const Value& output = outputs_[index].value;
    const Layout layout = array_layout(output.layout, stimulus);
    const ArrayPlaces places(layout, stimulus);
    const std::vector<std::uint32_t>& order = places_[index].order;
    const std::vector<float> values = std::exchange(outputs[places_[index].sequence], {});
    Array& array = arrays[outputs_[index].name];
    array.shape = layout.whole_shape(counts_of(stimulus));
    array.values.resize(element_count(array.shape));
    const std::size_t size = layout.size();
    auto value = values.begin();
    for (std::size_t step = 0; value != values.end(); ++step) {
      for (std::size_t place = 0; place < size; ++place) {
        for (std::size_t stream = 0; stream < stimulus.streams; ++stream) {
          array.values[places.at(order.empty() ? place : order[place], stream, step)] = *value++;
        }
      }
    }
    if (output.softmax) {
      apply_host_softmax(*output.softmax, counts_of(stimulus), array.values);
    }
  }
  return arrays;
}

}  // namespace esesim::importer
