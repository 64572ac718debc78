#include "compile/float_reference.hpp"

#include <cmath>

#include "graph/operators.hpp"
#include "support/error.hpp"

namespace esesim {

FloatReference::FloatReference(const Graph& graph, const Quantised* tables, NodeObserver observer)
    : ranges(graph, 0),
      graph_(graph),
      tables_(tables),
      observer_(std::move(observer)),
      interpreter_(
          graph, [&](std::size_t tensor) { return std::span(graph.tensors[tensor].values); },
          tables == nullptr) {}

SequenceValues<float> FloatReference::run(const Chunk& chunk, const SequenceValues<float>& inputs) {
  return interpreter_.run(
      chunk, inputs,
      [this](std::size_t index, const NodeValues<float>& values) { compute(index, values); });
}

void FloatReference::compute(std::size_t index, const NodeValues<float>& values) {
  const Node& node = graph_.nodes[index];
  const auto widen = [&](float& range, float largest) {
    if (!std::isfinite(largest)) {
      refuse("{} overflows float32 with this input", graph_.name_of(node));
    }
    range = std::max(range, largest);
  };
  if (const auto evaluate = operator_definition(node.op).evaluate) {
    evaluate(graph_, node, values);
  }
  const std::span result(values.result, values.count);
  const std::span<const float> exact(node.op == Op::activate ? values.inputs[0] : values.result,
                                     values.count);
  if (!node.function.is_clip()) {
    widen(ranges.before_function[index], largest_magnitude(exact));
  }
  if (tables_ != nullptr && !node.function.is_clip()) {
    const std::vector<double> wide(exact.begin(), exact.end());
    requantise(tables_->nodes[index].requantise, tables_->tables.data(), wide, values.result);
    if (observer_) {
      observer_({index, {}, {wide.begin(), wide.end()}, {result.begin(), result.end()}});
    }
  } else if (node.op == Op::activate || node.function != Function::identity()) {
    apply_function(node.function, exact, values.result);
  }
  std::vector<float>& elements = ranges.elements[node.result.tensor];
  widen(ranges.tensors[node.result.tensor],
        elements.empty() ? largest_magnitude(result)
                         : widen_ranges(result, values.streams, &elements[node.result.offset]));
}

}  // namespace esesim
