// The sparse engine rounds each term to the result's scale, combines the terms, and saturates.
#include <algorithm>
#include <stdexcept>

#include "oracle/number_rules.hpp"

namespace esesim::test {
namespace {

Exact operand(const OracleNode& at, std::size_t input, std::size_t element) {
  return {static_cast<Wide>(at.inputs.at(input).at(element)), at.input_fraction_bits(input)};
}

Wide to_result_scale(const OracleNode& at, const Exact& number) {
  return nearest(number, at.result_fraction_bits(), at.counts);
}

Wide row_product(const OracleNode& at, std::size_t row) {
  const SparseMatrix& pattern = *at.graph.matrices[at.node.matrix].weights;
  const std::vector<Value>& weights = at.quantised.matrices[at.node.matrix].values;
  Exact sum{0, at.input_fraction_bits(0) + at.quantised.scales.matrices[at.node.matrix]};
  std::size_t weight = pattern.row_start(row);
  for (const std::uint32_t column : pattern.row_columns(row)) {
    sum.integer += weights.at(weight++) * operand(at, 0, column).integer;
  }
  return to_result_scale(at, sum);
}

Wide multiply_add(const OracleNode& at, std::size_t element) {
  const Exact a = operand(at, 0, element);
  const Exact b = operand(at, 1, element);
  const Wide product =
      to_result_scale(at, {a.integer * b.integer, a.fraction_bits + b.fraction_bits});
  return at.inputs.size() == 3 ? product + to_result_scale(at, operand(at, 2, element)) : product;
}

/// A term that is subtracted changes its sign before it is rounded.
Wide sum_of_terms(const OracleNode& at, std::size_t element) {
  Wide sum = 0;
  for (std::size_t input = 0; input < at.inputs.size(); ++input) {
    Exact term = operand(at, input, element);
    if ((at.node.negated & (1U << input)) != 0) {
      ++at.counts["subtraction"];
      term.integer = -term.integer;
    }
    sum += to_result_scale(at, term);
  }
  return sum;
}

Wide largest_term(const OracleNode& at, std::size_t element) {
  Wide largest = to_result_scale(at, operand(at, 0, element));
  for (std::size_t input = 1; input < at.inputs.size(); ++input) {
    largest = std::max(largest, to_result_scale(at, operand(at, input, element)));
  }
  return largest;
}

Wide activation(const OracleNode& at, std::size_t element) {
  const Exact input = operand(at, 0, element);
  if (at.node.function.is_clip()) {
    return clipped(to_result_scale(at, input), at.result_fraction_bits(), at.node.function,
                   at.counts);
  }
  return to_result_scale(at, interpolated(at, at.format.formula.table, input));
}

Wide before_saturation(const OracleNode& at, std::size_t element) {
  switch (at.node.op) {
    case Op::product:
      ++at.counts["product"];
      return row_product(at, element);
    case Op::multiply:
      ++at.counts[at.inputs.size() == 3 ? "multiply and add" : "multiply"];
      return multiply_add(at, element);
    case Op::sum:
      ++at.counts["sum"];
      return sum_of_terms(at, element);
    case Op::maximum:
      ++at.counts["maximum"];
      return largest_term(at, element);
    case Op::activate:
      return activation(at, element);
    default:
      throw std::logic_error("the oracle has no rule for this vector operation");
  }
}

}  // namespace

Numbers vector_operation(const OracleNode& at) {
  Numbers result;
  for (std::size_t element = 0; element < at.node.result.size; ++element) {
    result.push_back(static_cast<double>(saturated(
        before_saturation(at, element), at.quantised.precision.activation_bits, at.counts)));
  }
  return result;
}

}  // namespace esesim::test
