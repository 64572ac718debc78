#include "workload/network_builder.hpp"

#include <algorithm>

#include "common/vector_math.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace esesim {

void NetworkBuilder::begin_layer(Layer layer) {
  network_.layers.push_back(std::move(layer));
  resume_layer(network_.layers.size() - 1);
}

void NetworkBuilder::resume_layer(std::size_t layer) {
  layer_ = layer;
  state_ = network_.layers.at(layer).name;
}

void NetworkBuilder::begin_state(const std::string& state) { state_ = qualified(state); }

void NetworkBuilder::begin_loop(std::optional<std::size_t> steps) {
  network_.loops.push_back({steps, {}});
}

std::string NetworkBuilder::qualified(const std::string& name) const {
  return network_.layers.empty() ? name : network_.layers[layer_].name + "." + name;
}

View NetworkBuilder::tensor(const std::string& name, std::size_t size) {
  constexpr std::size_t most_tensor_elements = std::size_t{1} << 26U;
  tensor_elements_ += size;
  if (size == 0 || tensor_elements_ > most_tensor_elements) {
    refuse("{} has {} elements; a network's vectors must have from 1 to {} in all", qualified(name),
           with_commas(size), with_commas(most_tensor_elements));
  }
  const std::size_t id = network_.tensors.size();
  network_.tensors.push_back({qualified(name.empty() ? fmt::format("t{}", id) : name), size});
  return {false, id, 0, size};
}

View NetworkBuilder::constant(const std::string& name, std::vector<float> values) {
  const View view{true, network_.constants.size(), 0, values.size()};
  network_.constants.push_back({qualified(name), std::move(values)});
  return view;
}

Access NetworkBuilder::sequence(Sequence sequence) {
  const Access access{.sequence = network_.sequences.size(), .stride = sequence.features};
  network_.sequences.push_back(std::move(sequence));
  return access;
}

View NetworkBuilder::add(Node node, std::size_t size, const Into& into) {
  require(!network_.loops.empty(), "an operation stands outside every loop");
  if (node.kind != Node::Kind::store) {
    node.result = into.view ? *into.view : tensor(into.name, size);
    require(node.result.size == size && !node.result.constant,
            "an operation's result does not fit its place");
  }
  for (const View& input : node.inputs) {
    const bool product = node.kind == Node::Kind::product;
    require(product || input.size == size, "an operation's inputs differ in size");
    require(product || !input.overlaps(node.result) || input == node.result,
            "an operation writes over part of its input");
  }
  node.layer = layer_;
  node.state = state_;
  return network_.loops.back().nodes.emplace_back(std::move(node)).result;
}

/// Products and stores read the vector memory only.
View NetworkBuilder::in_tensor(const View& view) { return view.constant ? sum({view}) : view; }

View NetworkBuilder::load(const Access& access, std::size_t size, const Into& into) {
  return add({.kind = Node::Kind::load, .access = access}, size, into);
}

void NetworkBuilder::store(const Access& access, const View& value) {
  add({.kind = Node::Kind::store, .inputs = {in_tensor(value)}, .access = access}, value.size, {});
}

View NetworkBuilder::product(Matrix matrix, const View& input, const Into& into) {
  if (matrix.columns != input.size) {
    refuse("{} has {} columns, but its input has {} elements", matrix.name, matrix.columns,
           input.size);
  }
  if (std::max(matrix.rows, matrix.columns) > most_matrix_side) {
    refuse("{} is past the limit of {} rows or columns", matrix.name,
           with_commas(most_matrix_side));
  }
  const std::size_t rows = matrix.rows;
  network_.matrices.push_back(std::move(matrix));
  return add({.kind = Node::Kind::product,
              .inputs = {in_tensor(input)},
              .matrix = network_.matrices.size() - 1},
             rows, into);
}

View NetworkBuilder::combine(Node::Kind kind, std::vector<View> terms, const Into& into,
                             unsigned negated) {
  const std::size_t size = terms.at(0).size;
  for (; terms.size() > most_terms; negated = (negated >> most_terms) << 1U) {
    const auto rest = terms.begin() + most_terms;
    terms[0] = add(
        {.kind = kind, .inputs = {terms.begin(), rest}, .negated = negated % (1U << most_terms)},
        size, {});
    terms.erase(terms.begin() + 1, rest);
  }
  return add({.kind = kind, .inputs = std::move(terms), .negated = negated}, size, into);
}

View NetworkBuilder::sum(std::vector<View> terms, const Into& into, unsigned negated) {
  return combine(Node::Kind::sum, std::move(terms), into, negated);
}

View NetworkBuilder::maximum(std::vector<View> terms, const Into& into) {
  return combine(Node::Kind::maximum, std::move(terms), into, 0);
}

View NetworkBuilder::multiply(const View& a, const View& b, const Into& into) {
  return add({.kind = Node::Kind::multiply, .inputs = {a, b}}, a.size, into);
}

View NetworkBuilder::multiply_add(const View& a, const View& b, const View& addend,
                                  const Into& into) {
  return add({.kind = Node::Kind::multiply, .inputs = {a, b, addend}}, a.size, into);
}

View NetworkBuilder::activate(const Function& function, const View& input, const Into& into) {
  if (function == Function::identity() && !into.view) {
    return input;
  }
  return add({.kind = Node::Kind::activate, .inputs = {input}, .function = function}, input.size,
             into);
}

Network NetworkBuilder::finish() {
  std::erase_if(network_.loops, [](const NodeLoop& loop) { return loop.nodes.empty(); });
  if (network_.loops.empty() || network_.layers.empty()) {
    refuse("the network computes nothing");
  }
  return std::move(network_);
}

}  // namespace esesim
