#pragma once

#include "workload/onnx/call.hpp"
#include "workload/onnx/model.hpp"

namespace esesim::importer {

/// Takes a graph's nodes in order, and keeps the value of each tensor.
class Evaluator {
 public:
  Evaluator(const Model& model, Trace& trace) : model_(model), trace_(trace) {}

  /// Evaluates a node if all its inputs are constants, and returns its outputs if they are too.
  std::optional<std::vector<Value>> fold(const OnnxNode& node);
  /// Fills the trace's graph and interface.
  void run(const InputAxes& axes);

  /// How far `run` came.
  [[nodiscard]] std::size_t nodes_done() const { return nodes_done_; }

 private:
  [[nodiscard]] Layout array_layout(const Layout& layout) const;
  void add_inputs(const InputAxes& axes);
  void add_output(const std::string& name);
  std::vector<Value> evaluate(const OnnxNode& node);
  [[nodiscard]] Value value_of(const std::string& name) const;
  /// A tensor that leaves the graph, as a computed one.
  Value result(const std::string& name);
  void feed_state_back();

  const Model& model_;
  Trace& trace_;
  std::map<std::string, Value> values_;
  std::size_t nodes_done_ = 0;
};

}  // namespace esesim::importer
