#include "workload/layers/listed_layer.hpp"

#include "support/error.hpp"
#include "support/transformed.hpp"

namespace esesim {

View ListedLayer::add(Node node, bool starts_layer) const {
  if (node.inputs.empty()) {
    node.inputs = {input.views};
  }
  if (starts_layer) {
    node.layer = builder.graph.add_layer({weights.name(), type});
  }
  node.origin = fmt::format("layer '{}'", weights.name());
  return at_place(entry.where,
                  [&] { return builder.graph.add(std::move(node), {weights.name()}); });
}

void ListedLayer::take_vector(const std::string& tensor) {
  if (input.views.size() == 0) {
    const std::size_t size = weights.size("inputs", tensor, 1);
    input = {builder.add_input({"input", {size}, true}, {size})};
  }
  if (weights.trained() || entry.find("inputs") != nullptr) {
    expect_inputs(weights.size("inputs", tensor, 1), input.views.size());
  }
}

void ListedLayer::expect_inputs(std::size_t taken, std::size_t given) const {
  if (taken != given) {
    entry.fail(fmt::format("{} takes {} inputs, but the layer before gives {}", weights.name(),
                           taken, given));
  }
}

Function read_function(const Yaml& name) {
  std::vector<std::string> names = transformed(function_definitions(), &FunctionDefinition::name);
  std::erase(names, "");
  return Function::named(names[name.choice(names)]);
}

}  // namespace esesim
