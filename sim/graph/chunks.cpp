#include "graph/chunks.hpp"

#include <cstdint>
#include <map>

#include "common/types.hpp"

namespace esesim {
namespace {

/// Whether each step of `loop` reaches only that step's part of a sequence.
bool stays_in_its_step(const Graph& graph, const Loop& loop, const Node& transfer) {
  const Access& access = transfer.access;
  const Sequence& sequence = graph.sequences[access.sequence];
  if (loop.steps || sequence.steps) {
    return sequence.steps && (loop.steps || (access.stride == 0 && access.inner_steps == 0));
  }
  return access.stride == sequence.features && !access.reverse && access.inner_steps == 0 &&
         access.offset + transfer.transferred().size <= sequence.features;
}

}  // namespace

bool needs_all_steps(const Graph& graph) {
  std::size_t step_loops = 0;
  for (const Loop& loop : graph.loops) {
    step_loops += loop.steps ? 0 : 1;
    for (const Node& node : graph.nodes_of(loop)) {
      if (node.transfers() && !stays_in_its_step(graph, loop, node)) {
        return true;
      }
    }
  }
  return step_loops != 1 && !graph.loops.empty();
}

Chunks::Chunks(const Graph& graph, std::size_t streams, std::size_t steps,
               std::size_t group_streams)
    : first_{streams, steps, 0, std::min(streams, group_streams)} {
  std::size_t features = 1;
  for (const Sequence& sequence : graph.sequences) {
    features += sequence.steps ? 0 : sequence.features;
  }
  const bool needs_all = needs_all_steps(graph);
  if (needs_all && (features - 1) * first_.streams <= few_values / steps) {
    return;
  }
  // A dense engine's images are too large to take side by side.
  const std::size_t grain = graph.of_maps ? 1 : ceil_div(vector_streams, first_.streams);
  const std::size_t grains = chunk_values / (features * first_.streams * grain);
  first_.steps = std::min(std::max<std::size_t>(grains, 1) * grain, steps);
  out_of_order_ = needs_all && first_.steps < steps;
}

std::size_t Chunks::groups() const { return ceil_div(first_.run_streams, first_.streams); }

std::size_t Chunks::per_group() const { return ceil_div(first_.run_steps, first_.steps); }

Chunk Chunks::operator[](std::size_t index) const {
  Chunk chunk = first_;
  chunk.first_stream = index / per_group() * first_.streams;
  chunk.streams = std::min(chunk.streams, chunk.run_streams - chunk.first_stream);
  chunk.first_step = index % per_group() * first_.steps;
  chunk.steps = std::min(chunk.steps, chunk.run_steps - chunk.first_step);
  return chunk;
}

bool has_independent_steps(const Graph& graph, const Loop& loop) {
  enum class Use : std::uint8_t { none, read_first, written_first };
  std::map<std::size_t, std::vector<Use>> uses;  // by tensor and element
  const auto uses_of = [&](const View& view) {
    std::vector<Use>& all = uses[view.tensor];
    all.resize(graph.tensor_of(view).size());
    return std::span(all).subspan(view.offset, view.size);
  };
  for (const Node& node : graph.nodes_of(loop)) {
    for (std::size_t input = 0; input < node.inputs.size(); ++input) {
      std::ranges::replace(uses_of(node.input(input)), Use::none, Use::read_first);
    }
    if (node.op != Op::store) {
      const std::span<Use> result = uses_of(node.result);
      if (std::ranges::count(result, Use::read_first) > 0) {
        return false;
      }
      std::ranges::fill(result, Use::written_first);
    }
  }
  return true;
}

std::vector<LoopSpan> loops_of_sequences(const Graph& graph) {
  std::vector<LoopSpan> spans(graph.sequences.size());
  for (std::size_t loop = 0; loop < graph.loops.size(); ++loop) {
    for (const Node& node : graph.nodes_of(graph.loops[loop])) {
      if (node.transfers()) {
        LoopSpan& span = spans[node.access.sequence];
        span = {std::min(span.first, loop), loop};
      }
    }
  }
  return spans;
}

std::size_t values_of_a_stream(const Graph& graph, std::size_t steps) {
  const std::vector<LoopSpan> spans = loops_of_sequences(graph);
  std::size_t always = 0;
  for (const Tensor& tensor : graph.tensors) {
    always += tensor.size();
  }
  // An internal sequence is held only from its first loop to its last.
  std::vector<std::size_t> by_loop(graph.loops.size() + 1);
  for (std::size_t index = 0; index < spans.size(); ++index) {
    const Sequence& sequence = graph.sequences[index];
    if (sequence.role != Sequence::Role::internal) {
      always += sequence.elements(steps);
      continue;
    }
    for (std::size_t loop = spans[index].first; loop <= spans[index].last; ++loop) {
      by_loop[loop] += sequence.elements(steps);
    }
  }
  return always + std::ranges::max(by_loop);
}

}  // namespace esesim
