#pragma once

#include "workload/layer_weights.hpp"
#include "workload/network_builder.hpp"

namespace esesim {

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

  /// Stores the last output, unless it is the output sequence already.
  Network finish();

 private:
  std::optional<View> value_;
  std::optional<Access> sequence_;
};

}  // namespace esesim
