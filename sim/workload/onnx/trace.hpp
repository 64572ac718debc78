#pragma once

#include "workload/onnx/call.hpp"
#include "workload/onnx/model.hpp"

namespace esesim::importer {

/// Drops the nodes, inputs and constants that the outputs and the state do not need.
void keep_needed(Model& model);

/// Folds a graph's constants, finds its batch and time axes, and resolves its plumbing. Refuses,
/// with the name of the node, anything that it cannot keep exact.
Workload trace_graph(Model model);

}  // namespace esesim::importer
