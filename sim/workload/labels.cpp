#include "workload/labels.hpp"

#include <algorithm>
#include <cmath>

#include "graph/stages.hpp"
#include "support/error.hpp"
#include "support/numpy.hpp"

namespace esesim {
namespace {

/// If an output sequence holds class numbers, as an ArgMax gives them, how many classes there are.
/// It is 0 if the sequence holds scores.
std::size_t classes_numbered_in(const Graph& graph, std::size_t sequence) {
  if (!needs_stages(graph)) {  // An ArgMax is the host's work.
    return 0;
  }
  const auto keeps_values = [](const Node& node) {
    return node.op == Op::store || node.op == Op::one_step || node.op == Op::reverse ||
           node.op == Op::activate;
  };
  const Node* source = &*std::ranges::find_if(graph.nodes, [&](const Node& node) {
    return node.op == Op::store && node.access.sequence == sequence;
  });
  while (keeps_values(*source) && source->function == Function::identity()) {
    source = &graph.nodes[source->input(0).tensor];
  }
  return source->function == Function::identity() ? graph.tensor_of(source->result).classes : 0;
}

}  // namespace

Labels::Labels(const Path& path, const Graph& graph, const Interface& interface,
               const Stimulus& stimulus)
    : streams_(stimulus.streams) {
  const Arrays arrays = read_arrays(path);
  at_place(path.string(), [&] {
    if (arrays.size() != 1) {
      refuse("labels must be one array, and this has {}", arrays.size());
    }
    const auto named =
        std::ranges::find(interface.outputs, arrays.begin()->first, &HostArray::name);
    const auto judged = static_cast<std::size_t>(
        named == interface.outputs.end() ? 0 : named - interface.outputs.begin());
    std::size_t steps = 1;
    for (std::size_t index = 0; index < interface.bindings.size(); ++index) {
      const Sequence& sequence = graph.sequences[index];
      if (sequence.role == Sequence::Role::output && interface.bindings[index].array == judged) {
        parts_.push_back({index, sequence.features, sequence.order});
        classes_ += sequence.features;
        has_run_steps_ = !sequence.steps;
        steps = sequence.steps.value_or(stimulus.steps);
      }
    }
    if (const std::size_t numbered = classes_numbered_in(graph, parts_.at(0).sequence)) {
      if (classes_ > 1) {
        refuse("a label is one class, but the model's output names {} at once", classes_);
      }
      classes_ = numbered;
      names_its_class_ = true;
    }
    if (classes_ < 2) {
      refuse(
          "labels need an output with a value for each class, or the ArgMax of such values, and "
          "the model's has only one value");
    }
    take(arrays.begin()->second, interface.image_role == step_role, steps, stimulus.lengths);
    if (labels_.empty()) {
      refuse("every label is negative, so nothing is left to judge");
    }
  });
}

/// A file may have more steps than the run, which `--steps` can cut short.
void Labels::take(const Array& array, bool images_are_steps, std::size_t steps,
                  const std::vector<std::size_t>& lengths) {
  const auto steps_of = [&](std::size_t stream) {
    return lengths.empty() ? steps : std::min(steps, lengths[stream]);
  };
  const std::size_t count = array.values.size();
  if (!images_are_steps && count == streams_) {
    for (std::size_t stream = 0; stream < streams_; ++stream) {
      add(array.values[stream], stream, steps_of(stream) - 1);
    }
    return;
  }
  const bool by_stream = array.shape.size() == 2 && array.shape[0] == streams_;
  const bool is_list =
      streams_ == 1 && (images_are_steps || (array.shape.size() == 1 && steps > 1));
  const std::size_t given_steps = count / streams_;
  if (!(by_stream || is_list) || given_steps < steps) {
    refuse("the labels are {}, and this run needs [{}]{}", shape_text(array.shape),
           images_are_steps ? steps : streams_,
           steps > 1 && !images_are_steps ? fmt::format(" or [{}, {}]", streams_, steps) : "");
  }
  for (std::size_t stream = 0; stream < streams_; ++stream) {
    for (std::size_t step = 0; step < steps_of(stream); ++step) {
      add(array.values[stream * given_steps + step], stream, step);
    }
  }
}

/// A negative label marks padding, as in PyTorch's losses.
void Labels::add(float label, std::size_t stream, std::size_t step) {
  if (label != std::floor(label) || label >= static_cast<float>(classes_)) {
    refuse("{} is not one of the model's classes, which are 0 to {}", label, classes_ - 1);
  }
  if (label >= 0) {
    labels_.push_back({stream, step, static_cast<std::size_t>(label)});
  }
}

/// Of equal outputs, the first class wins.
std::size_t Labels::answer(const SequenceValues<float>& outputs, std::size_t streams,
                           const Label& label) const {
  if (names_its_class_) {
    return static_cast<std::size_t>(
        outputs[parts_[0].sequence][label.step * streams + label.stream]);
  }
  std::pair<float, std::size_t> best(INFINITY, 0);  // the negated output, and its class
  for (const Part& part : parts_) {
    const float* values = &outputs[part.sequence][label.step * part.features * streams];
    for (std::size_t feature = 0; feature < part.features; ++feature) {
      best = std::min(best, {-values[feature * streams + label.stream],
                             part.classes.empty() ? feature : part.classes[feature]});
    }
  }
  return best.second;
}

std::size_t Labels::right_answers(const SequenceValues<float>& outputs, const Chunk& chunk) const {
  if (chunk.carries == Chunk::Carries::inputs || (!has_run_steps_ && !chunk.ends())) {
    return 0;
  }
  const std::size_t first_step = has_run_steps_ ? chunk.first_step : 0;
  const std::size_t end_step = has_run_steps_ ? first_step + chunk.steps : SIZE_MAX;
  const auto first_from = [&](std::size_t stream, std::size_t step) {
    return std::ranges::lower_bound(labels_, std::pair(chunk.first_stream + stream, step), {},
                                    [](const Label& at) { return std::pair(at.stream, at.step); });
  };
  std::size_t right = 0;
  for (std::size_t stream = 0; stream < chunk.streams; ++stream) {
    right += std::count_if(
        first_from(stream, first_step), first_from(stream, end_step), [&](const Label& label) {
          return answer(outputs, chunk.streams, {stream, label.step - first_step}) ==
                 label.right_class;
        });
  }
  return right;
}

double Labels::percent(std::size_t right) const {
  return 100 * static_cast<double>(right) / static_cast<double>(labels_.size());
}

}  // namespace esesim
