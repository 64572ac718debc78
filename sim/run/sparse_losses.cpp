#include "run/sparse_losses.hpp"

#include <array>
#include <cmath>
#include <utility>
#include <vector>

#include "compile/bias_column.hpp"
#include "compile/fixed_reference.hpp"
#include "compile/reference_kernels.hpp"
#include "run/losses.hpp"

namespace esesim {
namespace {

/// Does each node in float beside the fixed-point reference.
class SparseLossFinder final : public NodeObserver {
 public:
  SparseLossFinder(const Network& loaded, const Compiled& compiled, Losses& losses)
      : loaded_(loaded), compiled_(compiled), scales_(compiled.quantised.scales), losses_(losses) {}

  void before(const Node& node, const std::array<const Value*, most_terms>& terms) override {
    std::array<const float*, most_terms> reals = {};
    for (std::size_t term = 0; term < node.inputs.size(); ++term) {
      const double step = std::ldexp(1.0, -scales_.of(node.inputs[term]));
      std::vector<float>& operand = operands_.at(term);
      operand.resize(node.inputs[term].size * compiled_.streams);
      for (std::size_t i = 0; i < operand.size(); ++i) {
        operand[i] = static_cast<float>(terms[term][i] * step);
      }
      reals.at(term) = operand.data();
    }
    exact_.resize(node.result.size * compiled_.streams);
    if (node.kind == Node::Kind::product) {
      multiply(node.matrix, reals[0]);
    } else {
      float_elementwise(node, reals, exact_.size(), exact_.data());
    }
  }

  /// Whatever error the result's own format does not explain came from the weights or the table.
  void after(const Node& node, std::span<const Value> result) override {
    const std::string& name = compiled_.network.tensors[node.result.id].name;
    const int fraction_bits = scales_.of(node.result);
    losses_.round(name, exact_, fraction_bits, compiled_.quantised.limit);
    if (node.kind == Node::Kind::product) {
      losses_.compare(loaded_.matrices[node.matrix].name, Losses::Cause::weights, result,
                      fraction_bits, exact_);
    } else if (node.kind == Node::Kind::activate && node.function.kind != Function::Kind::clip) {
      losses_.compare(name, Losses::Cause::table, result, fraction_bits, exact_);
    }
  }

 private:
  void multiply(std::size_t index, const float* operand) {
    const Matrix& whole = loaded_.matrices[index];
    const SparseMatrix& pruned = *compiled_.network.matrices[index].weights;
    float_product(pruned, operand, compiled_.streams, exact_.data());
    if (pruned.nonzeros() < whole.weights->nonzeros()) {
      unpruned_.resize(exact_.size());
      float_product(*whole.weights, operand, compiled_.streams, unpruned_.data());
      losses_.compare<float>(whole.name, Losses::Cause::pruning, exact_, 0, unpruned_);
    }
  }

  const Network& loaded_;
  const Compiled& compiled_;
  const Scales& scales_;
  Losses& losses_;
  std::array<std::vector<float>, most_terms> operands_;
  std::vector<float> exact_;  ///< the node's result in float, with the pruned weights
  std::vector<float> unpruned_;
};

}  // namespace

std::string worst_sparse_loss(Network loaded, const Compiled& compiled, const Stimulus& stimulus,
                              const sparse::Params& params) {
  const Quantised& quantised = compiled.quantised;
  Losses losses;
  for (std::size_t index = 0; index < stimulus.inputs.size(); ++index) {
    std::vector<float> values = stimulus.inputs[index];
    losses.round(loaded.sequences[index].name, values, quantised.scales.sequences[index],
                 quantised.limit);
  }
  for (std::size_t index = 0; index < loaded.constants.size(); ++index) {
    const Constant& constant = loaded.constants[index];
    losses.compare<Value>(constant.name, Losses::Cause::rounding, quantised.constants[index],
                          quantised.scales.constants[index], constant.values);
  }
  if (params.bias_column) {
    loaded = with_bias_columns(std::move(loaded));
  }
  SparseLossFinder finder(loaded, compiled, losses);
  run_fixed(compiled.network, quantised, compiled.inputs.values, compiled.streams, compiled.steps,
            &finder);
  return losses.worst({.weights = params.format.codebook_bits > 0 ? "bits.codebook" : "bits.weight",
                       .rounding = "bits.activation",
                       .table = "vector.table"});
}

}  // namespace esesim
