#pragma once

#include <array>

#include "common/vector_math.hpp"
#include "graph/graph.hpp"

namespace esesim {

/// A node's inputs and result in one step, each as [element][stream]. The result may lie exactly
/// over an input, unless the node has weights or a window.
template <class T>
struct NodeValues {
  std::array<const T*, max_terms> inputs = {};
  T* result = nullptr;
  std::size_t streams = 1;
  std::size_t count = 0;  ///< of the result's values
};

/// One row of the table of operators.
struct OperatorDefinition {
  std::string_view name;  ///< as layer lists and reports have it
  /// The shape of a node's result. It is null where the reader must give the shape.
  MapShape (*shape)(const Graph& graph, const Node& node) = nullptr;
  /// Computes a node in float, up to its function. It is null where there is no arithmetic, or
  /// where `in_loops` writes the operator in terms of others.
  void (*evaluate)(const Graph& graph, const Node& node, const NodeValues<float>& values) = nullptr;
};

const OperatorDefinition& operator_definition(Op op);

}  // namespace esesim
