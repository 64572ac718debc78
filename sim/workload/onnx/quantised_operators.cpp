#include <algorithm>
#include <cmath>

#include "support/transformed.hpp"
#include "workload/onnx/on_host.hpp"
#include "workload/onnx/operators.hpp"

/// Quantised weights become the real numbers that they stand for. Quantised activations keep their
/// range, which may hide a ReLU, but are rounded only as the hardware rounds them.
namespace esesim::importer {
namespace {

Value as_reals(const Value& value) {
  Value real = value.integral() ? Value::of(value.layout, *value.reals()) : value;
  real.type = ElementType::float32;
  return real;
}

/// A scale or a zero point, in a shape that broadcasts to `like`. It is one number, one for each
/// place along `axis`, or one for each block of places.
Value spread(Call& call, std::size_t index, const Layout& like, std::int64_t axis) {
  if (!call.has_input(index)) {
    return real_number(0);
  }
  const Value value = as_reals(call.constant(index, "scale or zero point"));
  if (value.layout.size() == 1) {
    return value.with_layout({});
  }
  if (call.node.needs_one_scale) {
    refuse("its result must have one scale and one zero point");
  }
  const std::size_t along = axis_within(axis, like.rank());
  if (const std::int64_t block = call.integer("block_size", 0); block > 0) {
    if (!like.marks_on(along).empty()) {
      refuse("its blocks lie along the batch or time axis of {}", like.text(call.counts()));
    }
    Places places = places_from(call, 0, like.shape[along]);
    for (std::size_t& place : places) {
      place /= static_cast<std::size_t>(block);
      if (value.layout.rank() != like.rank() || place >= value.layout.shape[along]) {
        refuse("its scales do not suit a block_size of {}", block);
      }
    }
    return taken(call, value, along, places);
  }
  Layout layout = value.layout;
  layout.shape.resize(layout.rank() == 1 ? like.rank() - along : layout.rank(), 1);
  return value.with_layout(layout);
}

/// The name of the float tensor from which a quantiser made this one.
std::string source_name(const Value& codes) {
  constexpr std::string_view suffix = "_quantized";
  const std::string& name = codes.initializer;
  return name.substr(0, name.size() - (name.ends_with(suffix) ? suffix.size() : 0));
}

Value dequantised(Call& call, const Value& codes, const Value& scale, const Value& zero) {
  Value value = combined(call, Arithmetic::multiply,
                         combined(call, Arithmetic::subtract, as_reals(codes), zero), scale);
  value.initializer = source_name(codes);
  return value;
}

/// A constant's codes, from `low` to `high`. Halves round to even.
Value codes_of(Call& call, const Value& x, const Value& scale, const Value& zero, float low,
               float high) {
  const Value steps = combined(call, Arithmetic::divide, as_reals(x), scale);
  const Value rounded = Value::of(
      steps.layout, transformed(*steps.reals(), [](float y) { return std::nearbyint(y); }));
  Value codes =
      activated(call, Function::clip(low, high), combined(call, Arithmetic::add, rounded, zero));
  codes.initializer = x.initializer;
  return codes;
}

ElementType code_type(const Call& call) {
  const std::int64_t named = call.integer("output_dtype", 0);
  const std::optional<ElementType> type = call.has_input(2) ? call.input(2).type
                                          : named == 0      ? ElementType::uint8
                                                            : stored_type(named);
  if (!type || !is_whole(*type) || element_bytes(*type) > 2 ||
      (call.has_input(2) && call.input(2).four_bits)) {
    refuse("it can quantise only to integers of 8 or 16 bits");
  }
  return *type;
}

Values quantize_linear(Call& call) {
  const Value& x = call.input(0);
  const ElementType type = code_type(call);
  const float levels = std::ldexp(1.0F, 8 * static_cast<int>(element_bytes(type)));
  const float low = type >= ElementType::uint8 ? 0 : -levels / 2;
  const float high = low + levels - 1;
  const Value scale = spread(call, 1, x.layout, call.integer("axis", 1));
  const Value zero = spread(call, 2, x.layout, call.integer("axis", 1));
  if (!x.computed()) {
    const Value codes = codes_of(call, x, scale, zero, low, high);
    return {call.node.round_trip ? dequantised(call, codes, scale, zero)
                                 : Value::of(codes.layout, codes.integers(), type)};
  }
  if (!call.node.round_trip) {  // The graph uses the integers as such, so they must be exact.
    const auto code = [=](std::span<const float> given) {
      return std::clamp(std::nearbyint(given[0] / given[1]) + given[2], low, high);
    };
    return {of_type(type, mapped_on_host(call, {x, scale, zero}, code))};
  }
  const auto bound = [&](float code) { return dequantised(call, real_number(code), scale, zero); };
  if (scale.layout.size() == 1 && zero.layout.size() == 1) {
    return {
        activated(call, Function::clip(bound(low).reals()->at(0), bound(high).reals()->at(0)), x)};
  }
  const Value floored = combined(call, Arithmetic::maximum, x, bound(low));
  return {combined(call, Arithmetic::minimum, floored, bound(high))};
}

Values dequantize_linear(Call& call) {
  const Value& codes = call.input(0);
  if (call.node.round_trip) {
    return {codes};
  }
  const std::int64_t axis = call.integer("axis", 1);
  return {dequantised(call, codes, spread(call, 1, codes.layout, axis),
                      spread(call, 2, codes.layout, axis))};
}

/// The tensor stays real, with a scale of 1 and a zero point of 0.
Values dynamic_quantize_linear(Call& call) {
  if (!call.node.round_trip) {
    refuse(
        "its integers are used as such, where only a MatMulInteger or ConvInteger may read them");
  }
  return {call.input(0), real_number(1), real_number(0)};
}

/// Input number `index` as real weights. Their scale and zero point are other inputs, and may
/// change along `axis`. With no `scale_index`, the scale is 1.
Value real_weights(Call& call, std::size_t index, std::optional<std::size_t> scale_index,
                   std::size_t zero_index, std::int64_t axis) {
  const Value& codes = call.constant(index, "weights");
  const Value scale = scale_index ? spread(call, *scale_index, codes.layout, axis) : real_number(1);
  return dequantised(call, codes, scale, spread(call, zero_index, codes.layout, axis));
}

/// Evaluates `type` on the node's first input and some weights.
Value with_weights(Call& call, const std::string& type, const Value& weights) {
  Call plain(call.trace, call.node, {call.input(0), weights});
  return evaluate_as(type, plain)[0];
}

Value plus_optional_bias(Call& call, const Value& y, std::size_t index) {
  return call.has_input(index) ? combined(call, Arithmetic::add, y, call.input(index)) : y;
}

Values matmul_integer(Call& call) {
  return {with_weights(call, "MatMul", real_weights(call, 1, std::nullopt, 3, -1))};
}

Values conv_integer(Call& call) {
  return {with_weights(call, "Conv", real_weights(call, 1, std::nullopt, 3, 0))};
}

Values dynamic_quantize_matmul(Call& call) {
  const Value y = with_weights(call, "MatMul", real_weights(call, 1, 2, 3, -1));
  return {plus_optional_bias(call, y, 4)};
}

Values matmul_integer_to_float(Call& call) {
  const Value y = with_weights(call, "MatMul", real_weights(call, 1, 3, 5, -1));
  return {plus_optional_bias(call, combined(call, Arithmetic::multiply, y, call.input(2)), 6)};
}

/// Its W and R are those of an LSTM, transposed. Each has a scale for a direction, or for a row.
Values dynamic_quantize_lstm(Call& call) {
  Call plain(call.trace, call.node, call.inputs);
  for (const std::size_t index : {1U, 2U}) {
    if (call.constant(index, "weights").layout.rank() != 3) {
      refuse("its weights must have three axes");
    }
    const auto for_rows = [&](std::size_t place) {
      Value value = as_reals(call.constant(place, "scale or zero point"));
      value.layout.shape.resize(3, 1);
      return value;
    };
    plain.inputs[index] = dequantised(call, permuted(call, call.input(index), {0, 2, 1}),
                                      for_rows(6 + 2 * index), for_rows(7 + 2 * index));
  }
  return evaluate_as("LSTM", plain);
}

/// QONNX's quantiser, with any number of bits. With one signed bit it gives the sign.
Values qonnx_quant(Call& call) {
  const Value& x = call.input(0);
  if (x.computed()) {
    refuse("it quantises activations, but is supported on weights only");
  }
  std::ignore = call.choice("rounding_mode", {"ROUND", "HALF_EVEN"});
  const bool bipolar = call.node.type.ends_with("BipolarQuant");
  const Value scale = as_reals(call.constant(1, "scale"));
  const Value zero = bipolar ? real_number(0) : as_reals(call.constant(2, "zeropt"));
  const float bits = bipolar ? 1 : call.scalar(3, "bitwidth");
  const bool has_sign = call.integer("signed", 1) != 0;
  const float narrow = call.integer("narrow", 0) != 0 ? 1 : 0;
  const float levels = std::exp2(bits);
  const float low = has_sign ? narrow - levels / 2 : 0;
  const float high = has_sign ? levels / 2 - 1 : levels - 1 - narrow;
  const Value steps =
      combined(call, Arithmetic::add, combined(call, Arithmetic::divide, as_reals(x), scale), zero);
  Value codes = Value::of(steps.layout, transformed(*steps.reals(), [&](float y) {
                            if (bits == 1 && has_sign) {
                              return y >= 0 ? 1.0F : -1.0F;
                            }
                            return std::nearbyint(std::min(std::max(y, low), high));
                          }));
  codes.initializer = x.initializer;
  return {dequantised(call, codes, scale, zero)};
}

}  // namespace

Operators quantised_operators() {
  constexpr auto accelerator = Operator::Place::accelerator;
  constexpr auto compiler = Operator::Place::compiler;
  const std::string runtime = "com.microsoft.";
  Operators operators = {
      {"DynamicQuantizeLinear", compiler, dynamic_quantize_linear},
      {"MatMulInteger", accelerator, matmul_integer},
      {"ConvInteger",
       accelerator,
       conv_integer,
       {"auto_pad", "dilations", "group", "kernel_shape", "pads", "strides"}},
      {runtime + "DynamicQuantizeMatMul", accelerator, dynamic_quantize_matmul},
      {runtime + "MatMulIntegerToFloat", accelerator, matmul_integer_to_float},
      {runtime + "DynamicQuantizeLSTM",
       accelerator,
       dynamic_quantize_lstm,
       {"hidden_size", "direction", "activations", "activation_alpha", "activation_beta",
        "input_forget"}},
  };
  for (const std::string& domain : {std::string(), runtime}) {
    operators.push_back({domain + "QuantizeLinear",
                         accelerator,
                         quantize_linear,
                         {"axis", "saturate", "block_size", "output_dtype"}});
    operators.push_back({domain + "DequantizeLinear",
                         compiler,
                         dequantize_linear,
                         {"axis", "block_size", "output_dtype"}});
  }
  for (const std::string domain :
       {"qonnx.custom_op.general.", "finn.custom_op.general.", "onnx.brevitas."}) {
    for (const char* type : {"Quant", "IntQuant", "BipolarQuant"}) {
      operators.push_back(
          {domain + type, compiler, qonnx_quant, {"signed", "narrow", "rounding_mode"}});
    }
  }
  for (Operator& known : operators) {
    known.sets_types = true;
  }
  return operators;
}

}  // namespace esesim::importer
