#include "engines/sparse/compile/lowering.hpp"

#include <algorithm>
#include <map>

namespace esesim {
namespace {

SparseMatrix with_last_column(const SparseMatrix& weights, std::span<const float> column) {
  SparseMatrix wider(weights.columns() + 1);
  wider.reserve(weights.nonzeros() + column.size());
  std::vector<std::uint32_t> columns;
  std::vector<float> values;
  for (std::size_t row = 0; row < weights.rows(); ++row) {
    columns.assign(weights.row_columns(row).begin(), weights.row_columns(row).end());
    values.assign(weights.row_values(row).begin(), weights.row_values(row).end());
    if (column[row] != 0) {
      columns.push_back(static_cast<std::uint32_t>(weights.columns()));
      values.push_back(column[row]);
    }
    wider.add_row(columns, values);
  }
  return wider;
}

class BiasMover {
 public:
  explicit BiasMover(Graph& graph)
      : graph_(graph), tensor_uses_(graph.tensors.size()), grown_(graph.tensors.size()) {
    for (const Node& node : graph.nodes) {
      for (std::size_t input = 0; input < node.inputs.size(); ++input) {
        ++tensor_uses_[node.input(input).tensor];
      }
      tensor_uses_[node.result.tensor] += node.op == Op::store ? 0 : 1;
    }
  }

  void run() {
    for (const Loop& loop : graph_.loops) {
      std::map<std::size_t, Node*> products;  // so far, by the tensor that they write
      for (std::size_t index = loop.first; index < loop.end; ++index) {
        if (Node& node = graph_.nodes[index]; node.op == Op::product) {
          products[node.result.tensor] = &node;
        } else if (node.op == Op::sum && node.negated == 0) {
          move_from(node, products);
        }
      }
    }
    if (!ones_.empty()) {
      add_first_loop();
    }
  }

 private:
  void move_from(Node& sum, const std::map<std::size_t, Node*>& products) {
    const auto bias = std::ranges::find_if(
        sum.inputs, [&](const Views& term) { return graph_.tensor_of(term.list()[0]).constant(); });
    for (std::size_t term = 0; bias != sum.inputs.end() && term < sum.inputs.size(); ++term) {
      const auto found = products.find(sum.input(term).tensor);
      if (found != products.end() && can_take_bias(*found->second, sum.input(term))) {
        append(*found->second, bias->list()[0]);
        sum.inputs.erase(bias);
        return;
      }
    }
  }

  [[nodiscard]] bool can_take_bias(const Node& product, const View& term) const {
    const View& input = product.input(0);
    const std::size_t end = input.offset + input.size + (grown_[input.tensor] ? 1 : 0);
    return term == product.result && tensor_uses_[term.tensor] == 2 &&
           end == graph_.tensor_of(input).size();
  }

  void append(Node& product, const View& bias) {
    Matrix& matrix = graph_.matrices[product.matrix];
    matrix.weights = std::make_shared<SparseMatrix>(with_last_column(
        *matrix.weights, std::span(graph_.tensor_of(bias).values).subspan(bias.offset, bias.size)));
    matrix.has_bias_column = true;
    ++matrix.columns;
    const View input = product.input(0).slice(0, matrix.columns);
    product.inputs[0] = input;
    if (!grown_[input.tensor]) {
      grown_[input.tensor] = true;
      ++graph_.tensors[input.tensor].shape.channels;
      const View one(graph_.tensors.size(), 0, 1);  // the tensor that `add_first_loop` adds
      ones_.push_back({.op = Op::sum,
                       .inputs = {one},
                       .result = input.slice(input.size - 1, 1),
                       .layer = product.layer,
                       .state = product.state});
    }
  }

  void add_first_loop() {
    graph_.tensors.push_back({"one", {1}, false, {1}});
    graph_.nodes.insert(graph_.nodes.begin(), ones_.begin(), ones_.end());
    for (Loop& loop : graph_.loops) {
      loop.first += ones_.size();
      loop.end += ones_.size();
    }
    graph_.loops.insert(graph_.loops.begin(), {1, 0, ones_.size()});
  }

  Graph& graph_;
  std::vector<std::size_t> tensor_uses_;  ///< reads and writes
  std::vector<bool> grown_;               ///< whether a tensor has been given its last element
  std::vector<Node> ones_;                ///< the nodes that set those elements
};

}  // namespace

void add_bias_columns(Graph& graph) { BiasMover(graph).run(); }

}  // namespace esesim
