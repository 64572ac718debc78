#include "compile/quantise.hpp"

#include <cstdlib>

#include "compile/codebook.hpp"
#include "compile/reference_kernels.hpp"
#include "compile/tables.hpp"
#include "support/error.hpp"

namespace esesim {
namespace {

/// Rounds `values` into `fixed`, scaled to fill `bits`, and returns the fraction bits.
int fit(std::span<const float> values, unsigned bits, std::vector<Value>& fixed) {
  const int fraction_bits = fraction_bits_for(largest_magnitude(values), bits);
  fixed.resize(values.size());
  to_fixed(values, fraction_bits, fixed_limit(bits), fixed.data());
  return fraction_bits;
}

void check_accumulators(const Matrix& matrix, const std::vector<Value>& weights,
                        std::int32_t limit) {
  const SparseMatrix& pattern = *matrix.weights;
  for (std::size_t row = 0; row < pattern.rows() && pattern.columns() > UINT16_MAX; ++row) {
    std::int64_t reach = 0;
    for (std::size_t i = pattern.row_start(row); i < pattern.row_start(row + 1); ++i) {
      reach += std::abs(weights[i]);
    }
    if (reach * limit >= std::int64_t{1} << 47) {
      refuse(
          "row {} of {} could overflow a 48-bit accumulator; use fewer weight or activation bits",
          row, matrix.name);
    }
  }
}

void add_matrix(const Matrix& matrix, const sparse::EntryFormat& format, Tables& tables,
                Quantised& quantised) {
  QuantisedMatrix& fixed = quantised.matrices.emplace_back();
  quantised.scales.matrices.push_back(
      fit(matrix.weights->values(), format.weight_bits, fixed.values));
  if (format.codebook_bits > 0) {
    fixed.codebook = share_weights(fixed.values, format.codebook_bits);
    fixed.codebook_start = tables.append(fixed.codebook);
  }
  check_accumulators(matrix, fixed.values, quantised.limit);
}

Formula formula_for(const Node& node, const Scales& scales, std::int32_t limit, Tables& tables) {
  if (node.kind == Node::Kind::load || node.kind == Node::Kind::store) {
    return {};
  }
  const int to = scales.of(node.result);
  const int from = scales.of(node.inputs[0]);
  Formula formula{.terms = static_cast<std::uint32_t>(node.inputs.size()), .limit = limit};
  switch (node.kind) {
    case Node::Kind::activate:
      return tables.activation(node.function, from, to, limit);
    case Node::Kind::product:
      formula.operation = Operation::narrow;
      formula.scales[0].right = std::min(scales.matrices[node.matrix] + from - to, 62);
      return formula;
    case Node::Kind::multiply:
      formula.operation = Operation::multiply;
      formula.scales[0] = Rescale::between(from + scales.of(node.inputs[1]), to);
      formula.scales[2] =
          formula.terms == 3 ? Rescale::between(scales.of(node.inputs[2]), to) : Rescale();
      return formula;
    default:
      formula.operation = node.kind == Node::Kind::sum ? Operation::sum : Operation::maximum;
      for (std::size_t term = 0; term < node.inputs.size(); ++term) {
        formula.scales.at(term) = Rescale::between(scales.of(node.inputs[term]), to);
        formula.scales.at(term).factor *= ((node.negated >> term) & 1U) != 0 ? -1 : 1;
      }
      return formula;
  }
}

}  // namespace

Quantised quantise(const Network& network, const Ranges& ranges, const sparse::Params& params) {
  Quantised quantised;
  quantised.limit = fixed_limit(params.activation_bits);
  Tables tables(params.table_segments);
  for (const Matrix& matrix : network.matrices) {
    add_matrix(matrix, params.format, tables, quantised);
  }
  for (const Constant& constant : network.constants) {
    quantised.scales.constants.push_back(
        fit(constant.values, params.activation_bits, quantised.constants.emplace_back()));
  }
  choose_tensor_scales(network, ranges, params.activation_bits, quantised.scales);
  for (const NodeLoop& loop : network.loops) {
    std::vector<Formula>& formulas = quantised.formulas.emplace_back();
    for (const Node& node : loop.nodes) {
      formulas.push_back(formula_for(node, quantised.scales, quantised.limit, tables));
    }
  }
  quantised.tables = tables.words();
  return quantised;
}

FixedInputs quantise_inputs(const Stimulus& stimulus, const Quantised& quantised) {
  FixedInputs inputs;
  for (std::size_t sequence = 0; sequence < stimulus.inputs.size(); ++sequence) {
    const std::vector<float>& values = stimulus.inputs[sequence];
    inputs.saturations += to_fixed(values, quantised.scales.sequences[sequence], quantised.limit,
                                   inputs.values.emplace_back(values.size()).data());
  }
  return inputs;
}

}  // namespace esesim
