#include "workload/onnx/operators.hpp"

#include <algorithm>
#include <set>

#include "workload/onnx/tensor_proto.hpp"

namespace esesim::importer {
namespace {

ElementType result_type(const Call& call, const Value& output) {
  const std::string& type = call.node.type;
  if (type == "Cast") {
    return stored_type(call.attribute<std::int64_t>("to")).value_or(output.type);
  }
  if (type == "Constant" || type == "ConstantOfShape" || type == "Shape" || type == "Size" ||
      type == "Equal") {
    return output.type;
  }
  return call.input(type == "Where" ? 1 : 0).type;
}

std::int64_t wrapped_to(ElementType type, std::int64_t number) {
  const std::size_t spare_bits = 64 - 8 * element_bytes(type);
  const std::uint64_t high = static_cast<std::uint64_t>(number) << spare_bits;
  return type >= ElementType::uint8 ? static_cast<std::int64_t>(high >> spare_bits)
                                    : static_cast<std::int64_t>(high) >> spare_bits;
}

/// Integers are held in 64 signed bits.
bool past_signed_range(const Value& value) {
  return value.type == ElementType::uint64 && value.integral() &&
         std::ranges::any_of(value.integers(), [](const Integer& x) { return x.value < 0; });
}

}  // namespace

void check_input_types(const Call& call, const Operator& known) {
  // These give whole numbers from whole numbers, or else refuse them themselves.
  static const std::set<std::string> exact = {"Add",    "Sub",     "Mul",      "Div",  "Neg",
                                              "Max",    "Min",     "Abs",      "Relu", "Clip",
                                              "MatMul", "MaxPool", "ReduceMax"};
  if (known.place == Operator::Place::accelerator && call.input(0).whole_numbers() &&
      !exact.contains(known.type)) {
    refuse("its input is {}, but it is supported on floats only", element_name(call.input(0).type));
  }
  for (const std::optional<Value>& input : call.inputs) {
    if (input && past_signed_range(*input)) {
      refuse("it is given a uint64 of 2^63 or more, which is not supported");
    }
  }
}

void give_result_type(const Call& call, Value& output) {
  output.type = result_type(call, output);
  if (!output.integral() || !output.whole_numbers() || element_bytes(output.type) == 8) {
    return;
  }
  const auto fits = [&](const Integer& x) { return wrapped_to(output.type, x.value) == x.value; };
  if (std::ranges::all_of(std::get<Integers>(*output.elements), fits)) {
    return;
  }
  Integers integers;
  for (const std::int64_t number : output.numbers()) {
    integers.push_back({wrapped_to(output.type, number)});
  }
  output.elements = std::make_shared<const Elements>(std::move(integers));
}

}  // namespace esesim::importer
