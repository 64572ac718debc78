#pragma once

#include "workload/onnx/model.hpp"

namespace esesim::importer {

/// One reading of a graph's inputs: which of their axes count streams, and which steps.
struct InputAxes {
  std::vector<Layout> layouts;
  std::array<bool, 2> used = {};  ///< by role
  Counts counts = {};
};

/// The readings worth trying, the likeliest first. Every free axis must be a batch or time axis,
/// but in a graph with state, where it is 1. If `folded_steps` is not 0, the time axis is that many
/// steps within a longer axis of the first input, which the graph then reshapes.
std::vector<InputAxes> input_readings(const Model& model, std::size_t folded_steps);

}  // namespace esesim::importer
