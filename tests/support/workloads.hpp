#pragma once

#include "compile/compiled_values.hpp"
#include "compile/float_reference.hpp"
#include "engines/sparse/compile/lowering.hpp"
#include "graph/passes.hpp"
#include "run/stage_values.hpp"
#include "workload/workload.hpp"

namespace esesim::test {

/// A graph that a test has written in loops, with an array of [steps, features] for each of its
/// sequences.
inline Workload workload_of(Graph graph) {
  Interface interface;
  for (const Sequence& sequence : graph.sequences) {
    auto& arrays = sequence.role == Sequence::Role::input ? interface.inputs : interface.outputs;
    interface.bindings.push_back({arrays.size()});
    arrays.push_back({sequence.name, {{1, sequence.features}, {{step_role, 0}}}});
  }
  return {"test", std::move(graph), std::make_shared<Interface>(interface), {}};
}

inline Stimulus synthetic_input(const Graph& graph, std::size_t streams, std::size_t steps) {
  return workload_of(graph).interface->synthesise(graph, streams, steps, 1);
}

/// Runs a `FloatReference` on every chunk of a run, and returns the whole output sequences.
inline SequenceValues<float> run_float(const Graph& graph, const Stimulus& stimulus) {
  FloatReference reference(graph);
  SequenceValues<float> outputs(graph.sequences.size());
  each_chunk(graph, stimulus, [&](const Chunk& chunk, const SequenceValues<float>& inputs) {
    const SequenceValues<float> parts = reference.run(chunk, inputs);
    for (std::size_t index = 0; index < parts.size(); ++index) {
      chunk.paste(graph.sequences[index], parts[index], outputs[index]);
    }
  });
  return outputs;
}

/// What a workload with trained weights gives in float. A CNN is first lowered to products.
inline Arrays run_in_float(const Workload& workload, const Stimulus& stimulus) {
  const Graph& graph = workload.network;
  if (needs_stages(graph)) {
    const StagePlan plan = in_stages(graph, Abilities::maps_and_vectors);
    StageValues staged(plan, stimulus, stream_role);
    for (const Stage& stage : plan.stages) {
      stage.kind == Stage::Kind::host
          ? staged.run_on_host(stage)
          : staged.run_in_float(stage, lower_to_products(stage.graph, 1));
    }
    staged.check_outputs();
    return workload.interface->present(graph, stimulus,
                                       staged.outputs({stimulus.streams, stimulus.steps}));
  }
  CompiledValues values{graph.of_maps ? lower_to_products(graph, 1) : in_loops(graph)};
  values.streams = stimulus.streams;
  values.quantised.scales.sequences.resize(values.network.sequences.size());
  return workload.interface->present(graph, stimulus,
                                     values.to_float(run_float(values.network, stimulus)));
}

}  // namespace esesim::test
