#include <cmath>

#include "support/text.hpp"
#include "workload/onnx/operators.hpp"

namespace esesim::importer {
namespace {

/// Floats would round large integers, and would not wrap the magnitude of the least.
bool needs_integer_arithmetic(const Value& x) { return x.whole_numbers() && !x.computed(); }

Values activation_node(Call& call) {
  if (const Value& x = call.input(0); needs_integer_arithmetic(x)) {  // Abs or Relu
    const Value factor = Value::of({}, Integers{{call.node.type == "Abs" ? -1 : 0}});
    const Value floor = combined(call, Arithmetic::multiply, x, factor);
    return {combined(call, Arithmetic::maximum, x, floor)};
  }
  const auto function = activation_named(
      call.node.type,
      [&](const std::string& name, float otherwise) { return call.attribute(name, otherwise); });
  return {activated(call, function.value_or(Function()), call.input(0))};
}

Values gelu_node(Call& call) {
  const std::string form = call.choice("approximate", {"none", "tanh"});
  return {activated(call, Function::named(form == "none" ? "gelu" : "gelu_tanh"), call.input(0))};
}

Values swish_node(Call& call) {
  if (call.attribute("alpha", 1.0F) != 1) {
    refuse("attribute alpha is {}, but only 1 is supported", call.attribute<float>("alpha"));
  }
  return {activated(call, Function::named("silu"), call.input(0))};
}

Values clip_node(Call& call) {
  if (Value x = call.input(0); needs_integer_arithmetic(x)) {
    x = call.has_input(1) ? combined(call, Arithmetic::maximum, x, call.input(1)) : x;
    return {call.has_input(2) ? combined(call, Arithmetic::minimum, x, call.input(2)) : x};
  }
  Function clip;
  clip.beta = call.has_input(2) ? call.scalar(2, "max") : call.attribute("max", clip.beta);
  clip.alpha = call.has_input(1) ? call.scalar(1, "min") : call.attribute("min", clip.alpha);
  clip.alpha = std::min(clip.alpha, clip.beta);  // crossed bounds give the upper one
  return {activated(call, clip, call.input(0))};
}

/// Before the 13th operator set it worked on all the axes from `axis` on, taken together.
Values softmax_node(Call& call) {
  Value value = Value::of(call.input(0).layout, call.views_of(call.input(0)));
  const bool one_axis = call.trace.opset >= 13;
  const std::size_t rank = value.layout.rank();
  const std::size_t axis = axis_within(call.integer("axis", one_axis ? -1 : 1), rank);
  value.softmax = std::make_shared<HostSoftmax>(HostSoftmax{call.node.label(), value.layout, axis,
                                                            one_axis ? axis + 1 : rank,
                                                            call.node.type == "LogSoftmax"});
  return {value};
}

}  // namespace

std::optional<Function> activation_named(
    const std::string& type, const std::function<float(const std::string&, float)>& next) {
  for (const FunctionDefinition& named : function_definitions()) {
    if (type.empty() || lower_case(named.onnx_type) != lower_case(type)) {
      continue;
    }
    Function function = Function::named(named.onnx_type);
    for (const std::string& name : named.onnx_attributes) {
      float& parameter = name == "alpha" ? function.alpha : function.beta;
      parameter = next(name, parameter);
      if (!(std::abs(parameter) < 1e6F) || (named.onnx_type == "Celu" && parameter < 1e-6F)) {
        refuse("attribute {} is {}, which is not supported", name, parameter);
      }
    }
    return function;
  }
  return std::nullopt;
}

Operators activation_operators() {
  constexpr auto accelerator = Operator::Place::accelerator;
  Operators operators = {
      {"Gelu", accelerator, gelu_node, {"approximate"}},
      {"Swish", accelerator, swish_node, {"alpha"}},
      {"Clip", accelerator, clip_node, {"min", "max"}},
      {"Softmax", Operator::Place::host, softmax_node, {"axis"}},
      {"LogSoftmax", Operator::Place::host, softmax_node, {"axis"}},
  };
  for (const FunctionDefinition& named : function_definitions()) {
    if (!named.onnx_type.empty()) {
      operators.push_back({named.onnx_type, accelerator, activation_node, named.onnx_attributes});
    }
  }
  return operators;
}

}  // namespace esesim::importer
