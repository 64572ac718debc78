#include "workload/onnx/operators.hpp"

namespace esesim::importer {
namespace {

/// A tensor with axes of extent 1 behind it, so that its first axis meets `axis` of `rank`.
Value lined_up(const Value& value, std::size_t axis, std::size_t rank) {
  Layout layout = value.layout;
  if (axis + layout.rank() > rank) {
    refuse("a tensor of {} axes does not fit at axis {} of {}", layout.rank(), axis, rank);
  }
  layout.shape.resize(rank - axis, 1);
  return value.with_layout(layout);
}

/// Before the seventh operator set, `axis` said where the second input's axes begin.
Values binary_node(Call& call, Arithmetic arithmetic) {
  const std::size_t rank = call.input(0).layout.rank();
  const bool placed = call.has("axis") && call.input(1).layout.size() > 1;
  const Value second =
      placed ? lined_up(call.input(1), axis_within(call.integer("axis", 0), rank), rank)
             : call.input(1);
  return {combined(call, arithmetic, call.input(0), second)};
}

Value all_combined(Call& call, Arithmetic arithmetic) {
  Value result = call.input(0);
  for (std::size_t index = 1; index < call.inputs.size(); ++index) {
    result = combined(call, arithmetic, result, call.input(index));
  }
  return result;
}

Values mean_node(Call& call) {
  return {combined(call, Arithmetic::divide, all_combined(call, Arithmetic::add),
                   real_number(static_cast<float>(call.inputs.size())))};
}

Values negate_node(Call& call) {
  return {combined(call, Arithmetic::multiply, call.input(0), Value::of({}, Integers{{-1}}))};
}

Values batch_normalisation(Call& call) {
  call.expect("training_mode", 0);
  if (call.trace.opset < 7 && call.integer("is_test", 0) == 0) {
    refuse("attribute is_test is 0, but training is not supported");
  }
  if (call.trace.opset >= 7 && call.node.outputs.size() > 1) {
    refuse("it has the outputs of training, which is not supported");
  }
  const std::size_t rank = std::max<std::size_t>(call.input(0).layout.rank(), 2);
  const Value& scale = call.constant(1, "scale");
  const auto list = [&](std::size_t index, std::string_view what) {
    if (call.constant(index, what).layout != scale.layout) {
      refuse("its inputs scale and {} differ in shape", what);
    }
    call.trace.work.spend(scale.layout.size(), sizeof(float));
    return *call.input(index).reals();
  };
  const Affine learned{list(1, "scale"), list(2, "B")};
  const Reals means = list(3, "mean");
  const auto [factors, shifts] =
      Affine::normalising(means, list(4, "var"), call.attribute("epsilon", 1e-5F), learned);
  const auto by_channel = [&](const Reals& numbers) {
    const Value value = Value::of(scale.layout, numbers);
    return call.input(0).layout.rank() < 2 ? value : lined_up(value, 1, rank);
  };
  const Value scaled = combined(call, Arithmetic::multiply, call.input(0), by_channel(factors));
  return {combined(call, Arithmetic::add, scaled, by_channel(shifts))};
}

Values parametric_relu(Call& call) {
  const Value& x = call.input(0);
  Value slope = call.constant(1, "slope");
  if (slope.layout.size() == 1) {
    require_finite_numbers(*slope.reals());
    Function function = Function::named("leaky_relu");
    function.alpha = slope.reals()->front();
    return {activated(call, function, x)};
  }
  // Before the seventh operator set, a list of slopes had one for each channel.
  if (call.trace.opset < 7 && slope.layout.rank() == 1) {
    slope = lined_up(slope, 1, x.layout.rank());
  }
  const Value above = activated(call, Function::relu(), x);
  const Value below = combined(call, Arithmetic::minimum, x, real_number(0));
  return {
      combined(call, Arithmetic::add, above, combined(call, Arithmetic::multiply, below, slope))};
}

}  // namespace

Operators arithmetic_operators() {
  constexpr auto accelerator = Operator::Place::accelerator;
  const auto binary = [](const char* type, Arithmetic arithmetic) -> Operator {
    return {type,
            accelerator,
            [=](Call& call) { return binary_node(call, arithmetic); },
            {"axis", "broadcast"}};
  };
  const auto of_many = [](const char* type, Arithmetic arithmetic) -> Operator {
    return {type, accelerator, [=](Call& call) { return Values{all_combined(call, arithmetic)}; }};
  };
  return {
      binary("Add", Arithmetic::add),
      binary("Sub", Arithmetic::subtract),
      binary("Mul", Arithmetic::multiply),
      binary("Div", Arithmetic::divide),
      of_many("Sum", Arithmetic::add),
      of_many("Max", Arithmetic::maximum),
      of_many("Min", Arithmetic::minimum),
      {"Mean", accelerator, mean_node},
      {"Neg", accelerator, negate_node},
      {"PRelu", accelerator, parametric_relu},
      {"BatchNormalization",
       accelerator,
       batch_normalisation,
       {"epsilon", "momentum", "spatial", "is_test", "training_mode"}},
  };
}

}  // namespace esesim::importer
