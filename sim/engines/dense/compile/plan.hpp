#pragma once

#include <optional>
#include <vector>

#include "config/design.hpp"
#include "dense/program.hpp"
#include "dense/setup.hpp"
#include "graph/graph.hpp"

namespace esesim::dense {

/// The nodes of a CNN that a pass stands for, and then the tensors that it reads and writes.
struct PassLayers {
  std::size_t first = 0;
  std::optional<std::size_t> add = {};
  std::optional<std::size_t> pool = {};
  std::size_t input = 0;
  std::optional<std::size_t> residual = {};
  std::size_t output = 0;
  bool fully_connected = false;
};

/// A network laid out for a design: all that does not depend on its values.
struct Plan {
  Setup setup;
  std::vector<PassLayers> layers;
  std::vector<Pass> passes;

  [[nodiscard]] std::size_t stage_of(std::size_t pass) const {
    return setup.params.pipelined() ? pass : 0;
  }
  [[nodiscard]] const EngineShape& engine_of(std::size_t pass) const {
    return setup.stages[stage_of(pass)].engine;
  }
};

/// A convolution whose window is its whole input. Its input maps are taken as one vector.
inline bool is_fully_connected(const Node& layer) {
  return layer.has_weights() && layer.window.is_over_all();
}

/// The design's hardware. A pipeline has no stages until it is given a network.
Setup setup_of(const Design& design);

/// Fuses layers into passes, sizes a pipeline's engines and cuts each pass into tiles. Maps and
/// weights have no addresses yet. Refuses a layer that no tile of fits the buffers.
Plan plan_passes(const Graph& cnn, const Design& design);

}  // namespace esesim::dense
