#pragma once

#include <functional>

#include "workload/onnx/call.hpp"

namespace esesim::importer {

using Values = std::vector<Value>;

/// One of ONNX's operators, in every operator set.
struct Operator {
  /// Where it runs, unless all its inputs are constants and it is folded. Some can only be folded.
  enum class Place : std::uint8_t { constants, compiler, accelerator, host };
  /// What it can take as its first input, beyond plain tensors.
  enum class Takes : std::uint8_t { plain, softmax, padding };

  std::string type;
  Place place = Place::compiler;
  std::function<Values(Call&)> evaluate;
  std::vector<std::string> attributes = {};  ///< any other is refused
  Takes takes = Takes::plain;
};

using Operators = std::vector<Operator>;

Operators constant_operators();
Operators shape_operators();
Operators selection_operators();
Operators arithmetic_operators();
Operators activation_operators();
Operators matrix_operators();
Operators recurrent_operators();
Operators window_operators();

/// Null if there is none of that type.
const Operator* find_operator(const std::string& type);
/// A node's operator. Refuses an unknown one, and unknown attributes.
const Operator& operator_of(const OnnxNode& node);

/// The function that an operator of this type applies, given its own attributes `alpha` and `beta`
/// or `gamma`, which `next` supplies by name and default.
std::optional<Function> activation_named(
    const std::string& type, const std::function<float(const std::string&, float)>& next);

// Element-wise arithmetic with broadcasting. Constants are folded; the rest becomes operations.

enum class Arithmetic : std::uint8_t { add, subtract, multiply, divide, maximum, minimum };

Value combined(Call& call, Arithmetic arithmetic, const Value& a, const Value& b);
Value activated(Call& call, const Function& function, const Value& value);

/// A constant with no axes.
inline Value real_number(float number) { return Value::of({}, Reals{number}); }

// Follows each tensor's element type through a graph, so that integers are never worked on as
// floats, nor floats as integers.

/// Refuses integers where the operator would take them for floats.
void check_input_types(const Call& call, const Operator& known);
/// Gives a node's output the type that ONNX does, and wraps a constant's integers to its width.
void give_result_type(const Call& call, Value& output);

}  // namespace esesim::importer
