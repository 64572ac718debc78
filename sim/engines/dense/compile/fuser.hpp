#pragma once

#include "engines/dense/compile/plan.hpp"

namespace esesim::dense {

/// Turns layers into passes, in order. A pass takes in the residual addition and the pooling that
/// follow its first layer, where nothing else reads the maps between them.
class Fuser {
 public:
  Fuser(const Graph& cnn, Plan& plan);

  /// Whether an earlier pass has taken `layer` in.
  [[nodiscard]] bool taken(std::size_t layer) const { return taken_[layer]; }
  void add_pass(std::size_t first, const EngineShape& engine);

 private:
  [[nodiscard]] const Node* only_reader(std::size_t map) const;
  std::size_t take_reader(PassLayers& fused);
  void fuse_add(PassLayers& fused);
  void fuse_pool(PassLayers& fused, Pass& pass, const EngineShape& engine);

  const Graph& cnn_;
  Plan& plan_;
  std::vector<std::vector<std::size_t>> readers_;  ///< the nodes that read each map
  std::vector<bool> made_;
  std::vector<bool> taken_;
};

}  // namespace esesim::dense
