#include "compile/bias_column.hpp"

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
  explicit BiasMover(Network& network)
      : network_(network),
        tensor_uses_(network.tensors.size()),
        matrix_uses_(network.matrices.size()),
        grown_(network.tensors.size()) {
    for (const NodeLoop& loop : network.loops) {
      for (const Node& node : loop.nodes) {
        count_uses(node);
      }
    }
  }

  void run() {
    for (NodeLoop& loop : network_.loops) {
      std::map<std::size_t, Node*> products;  // so far, by the tensor that they write
      for (Node& node : loop.nodes) {
        if (node.kind == Node::Kind::product) {
          products[node.result.id] = &node;
        } else if (node.kind == Node::Kind::sum && node.negated == 0) {
          move_from(node, products);
        }
      }
    }
    if (!ones_.nodes.empty()) {
      network_.constants.push_back({"one", {1}});
      network_.loops.insert(network_.loops.begin(), std::move(ones_));
    }
  }

 private:
  void count_uses(const Node& node) {
    for (const View& input : node.inputs) {
      if (!input.constant) {
        ++tensor_uses_[input.id];
      }
    }
    if (node.kind != Node::Kind::store) {
      ++tensor_uses_[node.result.id];
    }
    if (node.kind == Node::Kind::product) {
      ++matrix_uses_[node.matrix];
    }
  }

  void move_from(Node& sum, const std::map<std::size_t, Node*>& products) {
    const auto bias = std::ranges::find_if(sum.inputs, &View::constant);
    for (const View& term : sum.inputs) {
      const auto found = term.constant ? products.end() : products.find(term.id);
      if (bias != sum.inputs.end() && found != products.end() &&
          can_take_bias(*found->second, term)) {
        append(*found->second, *bias);
        sum.inputs.erase(bias);
        return;
      }
    }
  }

  [[nodiscard]] bool can_take_bias(const Node& product, const View& term) const {
    const View& input = product.inputs[0];
    return term == product.result && tensor_uses_[term.id] == 2 &&
           matrix_uses_[product.matrix] == 1 && !input.constant &&
           input.offset + input.size + (grown_[input.id] ? 1 : 0) ==
               network_.tensors[input.id].size;
  }

  void append(Node& product, const View& bias) {
    Matrix& matrix = network_.matrices[product.matrix];
    matrix.weights = std::make_shared<SparseMatrix>(with_last_column(
        *matrix.weights,
        std::span(network_.constants[bias.id].values).subspan(bias.offset, bias.size)));
    ++matrix.columns;
    View& input = product.inputs[0];
    ++input.size;
    if (!grown_[input.id]) {
      grown_[input.id] = true;
      ++network_.tensors[input.id].size;
      ones_.nodes.push_back(
          {.kind = Node::Kind::sum,
           .inputs = {{.constant = true, .id = network_.constants.size(), .size = 1}},
           .result = input.slice(input.size - 1, 1),
           .layer = product.layer,
           .state = product.state});
    }
  }

  Network& network_;
  std::vector<std::size_t> tensor_uses_;  ///< reads and writes
  std::vector<std::size_t> matrix_uses_;
  std::vector<bool> grown_;
  NodeLoop ones_{1, {}};
};

}  // namespace

Network with_bias_columns(Network network) {
  BiasMover(network).run();
  return network;
}

}  // namespace esesim
