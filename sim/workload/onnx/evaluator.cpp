#include "workload/onnx/evaluator.hpp"

#include <algorithm>

#include "workload/onnx/number_types.hpp"
#include "workload/onnx/operators.hpp"
#include "workload/onnx/rearrange.hpp"

namespace esesim::importer {
namespace {

Value without_pending_zeros(Call& call, const Value& value) {
  return value.padding.empty() ? value : padded(call, value, value.padding, 0);
}

}  // namespace

std::optional<Values> Evaluator::fold(const GraphNode& node) {
  if (!std::ranges::all_of(node.inputs, [&](const std::string& name) {
        return name.empty() || model_.constants.contains(name);
      })) {
    return std::nullopt;
  }
  Values outputs = evaluate(node);
  return std::ranges::any_of(outputs, &Value::computed) ? std::nullopt
                                                        : std::optional(std::move(outputs));
}

void Evaluator::run(const InputAxes& axes) {
  add_inputs(axes);
  for (const GraphNode& node : model_.nodes) {
    const Values outputs = evaluate(node);
    for (std::size_t index = 0; index < std::min(outputs.size(), node.outputs.size()); ++index) {
      values_.emplace(node.outputs[index], outputs[index]);
    }
    ++nodes_done_;
  }
  for (const Declaration& output : model_.outputs) {
    trace_.flow.outputs.push_back({output.name, result(output.name)});
  }
  feed_state_back();
}

void Evaluator::add_inputs(const InputAxes& axes) {
  Dataflow& flow = trace_.flow;
  flow.counts = axes.counts;
  flow.has_time_axis = axes.used[step_role];
  flow.streaming = !model_.state.empty();
  for (std::size_t index = 0; index < model_.inputs.size(); ++index) {
    const Declaration& input = model_.inputs[index];
    const Layout& layout = axes.layouts[index];
    const bool state = model_.state.contains(input.name);
    const GraphNode node{.name = input.name, .type = "Input"};
    Value value = at_place("input '" + input.name + "'", [&] {
      return Value::of(layout,
                       Call(trace_, node)
                           .add({.kind = state ? Operation::Kind::state : Operation::Kind::input,
                                 .size = layout.size(),
                                 .timed = layout.find(step_role) != nullptr}));
    });
    value.type = input.type;
    values_[input.name] = value;
    if (!state) {
      flow.feeds.push_back({flow.operations.size() - 1, flow.inputs.size()});
      flow.inputs.push_back({input.name, layout});
    }
  }
}

Values Evaluator::evaluate(const GraphNode& node) {
  return at_place(node.label(), [&] {
    constexpr std::size_t bytes_of_a_value = 256;
    trace_.work.spend(node.inputs.size() + node.outputs.size(), bytes_of_a_value);
    const Operator& known = operator_of(node);
    Call call(trace_, node);
    for (const std::string& name : node.inputs) {
      if (name.empty()) {
        call.inputs.emplace_back();
        continue;
      }
      const Value value = value_of(name);
      const Operator::Takes takes = call.inputs.empty() ? known.takes : Operator::Takes::plain;
      if (value.softmax && takes != Operator::Takes::softmax && node.type != "Shape") {
        refuse("it follows {}, which runs on the host and so must end the graph",
               value.softmax->node);
      }
      if (value.computed() && known.place == Operator::Place::constants) {
        refuse("this operator is supported on constants only, but '{}' is computed", name);
      }
      call.inputs.emplace_back(
          takes == Operator::Takes::padding ? value : without_pending_zeros(call, value));
    }
    check_input_types(call, known);
    Values outputs = known.evaluate(call);
    for (Value& output : outputs) {
      give_result_type(call, output);
    }
    return outputs;
  });
}

Value Evaluator::value_of(const std::string& name) const {
  for (const auto* known : {&model_.constants, &values_}) {
    if (const auto found = known->find(name); found != known->end()) {
      return found->second;
    }
  }
  for (const GraphNode& node : std::span(model_.nodes).first(nodes_done_)) {
    if (const auto found = std::ranges::find(node.outputs, name); found != node.outputs.end()) {
      refuse("'{}' is output number {} of {}, which is not supported", name,
             found - node.outputs.begin() + 1, node.label());
    }
  }
  refuse("no input, constant or earlier node gives '{}'", name);
}

Value Evaluator::result(const std::string& name) {
  return at_place("output '" + name + "'", [&] {
    const GraphNode node{.name = name, .type = "Output"};
    Call call(trace_, node);
    Value value = without_pending_zeros(call, value_of(name));
    if (value.layout.size() == 0) {
      refuse("it is empty");
    }
    return value.computed() ? value : Value::of(value.layout, call.runs_of(value));
  });
}

void Evaluator::feed_state_back() {
  for (const auto& [input, output] : model_.state) {
    const Value& state = values_.at(input);
    const Value next = result(output);
    if (next.softmax) {
      refuse("{} runs on the host, so '{}' cannot be state", next.softmax->node, output);
    }
    if (next.layout.size() != state.layout.size()) {
      refuse("state '{}' is {}, but '{}', which is fed back to it, is {}", input,
             shape_text(state.layout.shape), output, shape_text(next.layout.shape));
    }
    trace_.flow.operations[state.runs().list()[0].source].inputs = {next.runs()};
  }
}

}  // namespace esesim::importer
