#pragma once

#include "workload/workload.hpp"

namespace esesim {

/// What every reader fills in: a dataflow graph, and how users' arrays reach it.
class WorkloadBuilder {
 public:
  Graph graph;
  Interface interface;

  /// Adds an array and the load of all of it. The array has `shape`, after an axis for steps if the
  /// tensor is timed, or one for images if the graph is a CNN.
  View add_input(Tensor tensor, const Shape& shape);
  /// The same for an output, and the store of `value`.
  void add_output(const std::string& name, const Views& value, const Shape& shape);

  /// Gives a load or a store a sequence of its own, which is the part of an array that `order`
  /// lists. Those that are `late` follow the other inputs and outputs in memory.
  void bind(const View& transfer, Interface::Binding binding, Order order = {}, bool late = false);

  /// Gives each bound load and store its sequence, and simplifies the graph.
  Workload finish();

 private:
  struct Port {
    std::size_t node = 0;
    Interface::Binding binding;
    Order order;
    bool late = false;
  };

  [[nodiscard]] Layout layout_of(bool timed, const Shape& shape) const;

  std::vector<Port> ports_;
};

}  // namespace esesim
