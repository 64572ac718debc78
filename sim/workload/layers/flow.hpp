#pragma once

#include "workload/layers/layer_weights.hpp"
#include "workload/network_builder.hpp"

namespace esesim {

/// One layer's share, in one direction, of an initial or final state.
struct StateSlice {
  std::string array;
  Sequence::Role role = Sequence::Role::input;
  View tensor;
  std::size_t layer = 0;
};

/// The values that pass from one layer of a list to the next. They stay on chip, in one loop, until
/// a layer needs the whole sequence; then they go through memory.
class Flow {
 public:
  NetworkBuilder builder;

  /// The next layer's input, in the current loop. The first layer's size is its entry's `inputs`
  /// or the columns of `tensor`.
  View take(const Yaml& entry, const LayerWeights& weights, const std::string& tensor);
  /// The same, for a layer that follows another of the same entry.
  View take();
  /// What was last taken, as a sequence that later loops can load.
  Access in_memory();

  void give(const View& output);
  /// A layer's output that is a whole sequence.
  void give(const Access& output);

  /// Makes the input sequence, which is otherwise as wide as the first layer.
  void start(std::size_t features);

  /// Has `tensor` loaded before the first step, or stored after the last, as the next slice of an
  /// array of the input or of the output.
  void add_state(const std::string& array, Sequence::Role role, const View& tensor);
  [[nodiscard]] const std::vector<StateSlice>& states() const { return states_; }

  /// The sequences end with one for each of `states`, in order.
  Network finish();

 private:
  void add_state_loops(Network& network) const;

  std::vector<StateSlice> states_;
  std::optional<View> value_;
  std::optional<Access> sequence_;
};

}  // namespace esesim
