#pragma once

#include "workload/onnx/operators.hpp"

/// Follows each tensor's element type through a graph, so that integers are never worked on as
/// floats, nor floats as integers.
namespace esesim::importer {

/// Refuses integers where the operator would take them for floats.
void check_input_types(const Call& call, const Operator& known);
/// Gives a node's output the type that ONNX does, and wraps a constant's integers to its width.
void give_result_type(const Call& call, Value& output);

}  // namespace esesim::importer
