#include <algorithm>
#include <cmath>

#include "support/transformed.hpp"
#include "workload/onnx/on_host.hpp"
#include "workload/onnx/operators.hpp"

/// Operators that make constants, or that work only on constants.
namespace esesim::importer {
namespace {

Values constant_node(Call& call) {
  if (call.node.attributes.size() > 1) {
    refuse("it has more than one value");
  }
  const std::optional<Value> value = call.node.constant();
  if (!value) {
    refuse("its value {}",
           call.node.attributes.empty() ? "is missing" : "has a type that is not supported");
  }
  call.trace.work.spend(call.has("value_ints") ? value->layout.size() : 0, sizeof(Integer));
  return {*value};
}

Values constant_of_shape(Call& call) {
  const Value fill = call.attribute("value", Value::of({}, Reals{0}));
  if (fill.layout.size() != 1) {
    refuse("attribute value must be one number");
  }
  return {broadcast(call, fill.with_layout({}), layout_of(call.constant(0, "input").integers()))};
}

Values shape_node(Call& call) {
  const Integers extents = call.input(0).layout.extents(call.counts());
  const auto rank = static_cast<std::int64_t>(extents.size());
  const auto bound = [&](std::int64_t axis) {
    return extents.begin() + std::clamp<std::int64_t>(axis < 0 ? axis + rank : axis, 0, rank);
  };
  const auto first = bound(call.integer("start", 0));
  return {integer_list({first, std::max(first, bound(call.integer("end", rank)))})};
}

Values size_node(Call& call) {
  return {Value::of({}, Integers{product_of(call.input(0).layout.extents(call.counts()))})};
}

Values range_node(Call& call) {
  const double start = call.scalar(0, "start");
  const double delta = call.scalar(2, "delta");
  const double limit = call.scalar(1, "limit");
  const double count = std::max(std::ceil((limit - start) / delta), 0.0);
  if (!(count <= 0x1p24 && std::abs(start) <= 0x1p24 && std::abs(limit) <= 0x1p24)) {
    refuse("a range from {} to {} by {} is too large", start, limit, delta);
  }
  call.trace.work.spend(static_cast<std::size_t>(count), sizeof(Integer) + sizeof(float));
  Reals reals(static_cast<std::size_t>(count));
  for (std::size_t index = 0; index < reals.size(); ++index) {
    reals[index] = static_cast<float>(start + static_cast<double>(index) * delta);
  }
  const Value value = Value::of({{reals.size()}}, reals);
  return {call.input(0).integral() ? integer_list(value.integers()) : value};
}

/// Casts between float types keep the values, which are about to be quantised more coarsely.
Values cast_node(Call& call) {
  constexpr std::int64_t int32 = 6;
  constexpr std::int64_t int64 = 7;
  constexpr std::int64_t boolean = 9;
  const auto to = call.attribute<std::int64_t>("to");
  Value value = call.input(0);
  if (const std::optional<ElementType> type = stored_type(to); type && !is_whole(*type)) {
    // A free count stays as it is: exporters take shapes through floats and back.
    const bool free = value.integral() && std::ranges::any_of(value.integers(), &Integer::free);
    return {value.integral() && !free ? Value::of(value.layout, *value.reals()) : value};
  }
  if (value.computed() && value.whole_numbers() && (to == int32 || to == int64)) {
    return {value};
  }
  if (value.computed() && to == boolean) {
    return {mapped_on_host(call, {without_pending_softmax(call, value)},
                           [](std::span<const float> x) { return x[0] != 0 ? 1.0F : 0.0F; })};
  }
  if (value.computed() || (to != int32 && to != int64 && to != boolean)) {
    refuse("attribute to is {}, and a cast of this tensor to that type is not supported", to);
  }
  call.trace.work.spend(value.layout.size(), sizeof(Integer));
  if (!value.integral()) {
    const auto whole = [&](float x) { return to == boolean && x != 0 ? 1 : std::trunc(x); };
    value = Value::of(value.layout, transformed(*value.reals(), whole));
  }
  const auto cast = [&](const Integer& x) {
    return to == boolean ? Integer{x.value != 0 ? 1 : 0} : x;
  };
  return {Value::of(value.layout, transformed(value.integers(), cast))};
}

}  // namespace

Operators constant_operators() {
  constexpr auto compiler = Operator::Place::compiler;
  constexpr auto constants = Operator::Place::constants;
  return {
      {"Constant",
       compiler,
       constant_node,
       {"value", "sparse_value", "value_float", "value_floats", "value_int", "value_ints"}},
      {"ConstantOfShape", compiler, constant_of_shape, {"value"}},
      {"Shape", compiler, shape_node, {"start", "end"}},
      {"Size", compiler, size_node},
      {"Range", constants, range_node},
      {"Cast", compiler, cast_node, {"to", "saturate", "round_mode"}, Operator::Takes::softmax},
  };
}

}  // namespace esesim::importer
