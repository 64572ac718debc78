#include "workload/layers/flow.hpp"

#include <map>

#include "support/error.hpp"

namespace esesim {

void Flow::start(std::size_t features) {
  give(builder.sequence({"input", Sequence::Role::input, features}));
}

View Flow::take(const Yaml& entry, const LayerWeights& weights, const std::string& tensor) {
  if (!value_ && !sequence_) {
    start(weights.size("inputs", tensor, 1));
  }
  const View input = take();
  if (weights.trained() || entry.find("inputs") != nullptr) {
    if (const std::size_t inputs = weights.size("inputs", tensor, 1); inputs != input.size) {
      entry.fail(fmt::format("{} takes {} inputs, but the layer before gives {}", weights.name(),
                             inputs, input.size));
    }
  }
  return input;
}

View Flow::take() {
  if (!value_ && sequence_) {
    builder.begin_loop();
    value_ = builder.load(*sequence_, sequence_->stride, "x");
  }
  return value_.value_or(View());
}

Access Flow::in_memory() {
  if (!sequence_) {
    const View value = take();
    const std::string name = builder.network().tensors.at(value.id).name;
    sequence_ = builder.sequence({name, Sequence::Role::internal, value.size});
    builder.store(*sequence_, value);
  }
  return *sequence_;
}

void Flow::give(const View& output) {
  value_ = output;
  sequence_.reset();
}

void Flow::give(const Access& output) {
  value_.reset();
  sequence_ = output;
}

void Flow::add_state(const std::string& array, Sequence::Role role, const View& tensor) {
  states_.push_back({array, role, tensor, builder.network().layers.size() - 1});
}

/// Each slice has a sequence, and so a scale, of its own.
void Flow::add_state_loops(Network& network) const {
  NodeLoop before{1, {}};
  NodeLoop after{1, {}};
  std::map<std::string, std::size_t> slices;
  for (const StateSlice& state : states_) {
    Node node{.access = {.sequence = network.sequences.size()}, .layer = state.layer};
    network.sequences.push_back({fmt::format("{}[{}]", state.array, slices[state.array]++),
                                 state.role, state.tensor.size, 1});
    if (state.role == Sequence::Role::input) {
      node.kind = Node::Kind::load;
      node.result = state.tensor;
      node.state = "INITIAL_STATE";
      before.nodes.push_back(node);
    } else {
      node.kind = Node::Kind::store;
      node.inputs = {state.tensor};
      node.state = "FINAL_STATE";
      after.nodes.push_back(node);
    }
  }
  if (!before.nodes.empty()) {
    network.loops.insert(network.loops.begin(), std::move(before));
  }
  if (!after.nodes.empty()) {
    network.loops.push_back(std::move(after));
  }
}

Network Flow::finish() {
  const Access output = in_memory();
  Network network = builder.finish();
  network.sequences[output.sequence].name = "output";
  network.sequences[output.sequence].role = Sequence::Role::output;
  add_state_loops(network);
  return network;
}

}  // namespace esesim
