#include "run/tensor_uses.hpp"

#include <algorithm>

#include "support/paged_array.hpp"

namespace esesim {

TensorUses::TensorUses(const StagePlan& plan) : left_(plan.flow.tensors.size()) {
  const auto count = [&](const std::vector<Views>& operands) {
    for (const Views& operand : operands) {
      for (const View& view : operand.list()) {
        ++left_[view.tensor];
      }
    }
  };
  for (const Stage& stage : plan.stages) {
    count(stage.sequences);
    if (stage.kind == Stage::Kind::host) {
      for (const std::size_t index : stage.nodes) {
        count(plan.flow.nodes[index].inputs);
      }
    }
  }
  for (const Node& node : plan.flow.nodes) {
    if (node.op == Op::store) {
      count(node.inputs);  // These are never counted down.
    }
  }
}

void TensorUses::done_with(const std::vector<Views>& operands,
                           const std::function<void(std::size_t tensor)>& release) {
  for (const Views& operand : operands) {
    for (const View& view : operand.list()) {
      if (--left_[view.tensor] == 0) {
        release(view.tensor);
      }
    }
  }
}

std::uint64_t scratch_bytes(const StagePlan& plan, std::size_t streams, std::size_t steps) {
  const Graph& flow = plan.flow;
  const bool calls = !flow.has_time_axis();
  // The bytes of the inputs, and of what one version has computed. A double cannot overflow.
  double inputs = 0;
  double computed = 0;
  const auto count = [&](std::size_t index, double sign) {
    const Tensor& tensor = flow.tensors[index];
    const double bytes = static_cast<double>(tensor.size() * sizeof(float)) *
                         static_cast<double>(streams) *
                         static_cast<double>(tensor.timed || calls ? steps : 1);
    if (bytes > PagedBytes::max_held_whole && !tensor.constant()) {
      (flow.nodes[index].op == Op::load ? inputs : computed) += sign * bytes;
    }
  };
  const auto release = [&](std::size_t index) { count(index, -1); };
  for (const std::size_t index : flow.live_nodes()) {
    if (flow.nodes[index].op == Op::load) {
      count(index, 1);
    }
  }
  TensorUses uses(plan);
  double most = inputs;
  for (const Stage& stage : plan.stages) {
    if (stage.kind == Stage::Kind::host) {
      // One version runs the stage while the other waits before it.
      const double waiting = computed;
      for (const std::size_t index : stage.nodes) {
        count(index, 1);
        most = std::max(most, inputs + computed + waiting);
        uses.done_with(flow.nodes[index].inputs, release);
      }
      continue;
    }
    for (std::size_t sequence = 0; sequence < stage.sequences.size(); ++sequence) {
      if (stage.graph.sequences[sequence].role == Sequence::Role::output) {
        count(stage.sequences[sequence].list()[0].tensor, 1);
      }
    }
    most = std::max(most, inputs + 2 * computed);
    uses.done_with(stage.sequences, release);
  }
  return static_cast<std::uint64_t>(std::min(most, 0x1p62));
}

}  // namespace esesim
