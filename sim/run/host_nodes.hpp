#pragma once

#include "run/stage_tensors.hpp"

namespace esesim {

/// Computes a node of one of the host's stages in float, a chunk at a time, and adds its result to
/// `tensors`.
void compute_on_host(const Graph& flow, const Node& node, StageTensors& tensors);

}  // namespace esesim
