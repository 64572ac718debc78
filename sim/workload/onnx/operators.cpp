#include "workload/onnx/operators.hpp"

#include <algorithm>

namespace esesim::importer {

const Operator* find_operator(const std::string& type) {
  static const std::map<std::string, Operator> operators = [] {
    std::map<std::string, Operator> all;
    for (const auto group :
         {constant_operators, shape_operators, selection_operators, arithmetic_operators,
          activation_operators, matrix_operators, recurrent_operators, window_operators}) {
      for (const Operator& known : group()) {
        all.emplace(known.type, known);
      }
    }
    return all;
  }();
  const auto found = operators.find(type);
  return found == operators.end() ? nullptr : &found->second;
}

const Operator& operator_of(const OnnxNode& node) {
  const Operator* known = find_operator(node.type);
  if (known == nullptr) {
    refuse(
        "this operator is not supported; a workload file can cut the graph with `inputs` and "
        "`outputs`");
  }
  for (const auto& [name, attribute] : node.attributes) {
    // The first operator set has this hint on many operators. It never affects a value.
    if (name != "consumed_inputs" && std::ranges::count(known->attributes, name) == 0) {
      refuse("attribute {} is not supported", name);
    }
  }
  return *known;
}

}  // namespace esesim::importer
