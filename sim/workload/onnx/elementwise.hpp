#pragma once

#include "workload/onnx/call.hpp"

/// Element-wise arithmetic with broadcasting. Constants are folded; the rest becomes operations.
namespace esesim::importer {

enum class Arithmetic : std::uint8_t { add, subtract, multiply, divide, maximum, minimum };

Value combined(Call& call, Arithmetic arithmetic, const Value& a, const Value& b);
Value activated(Call& call, const Function& function, const Value& value);

/// A constant with no axes.
inline Value real_number(float number) { return Value::of({}, Reals{number}); }

}  // namespace esesim::importer
