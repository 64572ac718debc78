#pragma once

#include "workload/interface.hpp"
#include "workload/onnx/loop_plan.hpp"

namespace esesim::importer {

/// The host's part in running a graph: arrays in the graph's own shapes become streams and steps,
/// tokens become rows of an embedding, and outputs go through their Softmax.
class GraphInterface : public Interface {
 public:
  GraphInterface(const Dataflow& flow, const LoopPlan& plan);

  [[nodiscard]] Stimulus accept(const Network& network, Arrays arrays,
                                std::optional<std::size_t> steps) const override;
  [[nodiscard]] Stimulus synthesise(const Network& network, std::size_t channels,
                                    std::optional<std::size_t> steps, unsigned seed) const override;
  [[nodiscard]] Arrays present(const Network& network, const Stimulus& stimulus,
                               SequenceValues<float> outputs) const override;

 private:
  /// Where a run's streams and steps lie in one of its arrays.
  [[nodiscard]] Layout array_layout(Layout layout, const Stimulus& stimulus) const;
  /// The streams and steps that these inputs hold. Refuses shapes that do not fit.
  [[nodiscard]] Stimulus measure(const std::vector<Array>& arrays) const;
  void check_steps(std::size_t steps) const;

  Counts counts_;
  std::size_t least_steps_;
  bool streaming_;
  bool has_time_axis_;
  bool has_batch_axis_ = false;
  bool recurrent_;
  std::vector<GraphInput> inputs_;
  std::map<std::size_t, Feed> feeds_;  ///< by sequence
  std::vector<GraphOutput> outputs_;
  std::vector<LoopPlan::Output> places_;
};

}  // namespace esesim::importer
