#include "run/stage_values.hpp"

#include <algorithm>

#include "compile/compiled_values.hpp"
#include "compile/float_reference.hpp"
#include "run/host_nodes.hpp"

namespace esesim {
namespace {

/// Transposes each of the matrices that lie end to end in `values`. The accelerator and the
/// references take each step as [feature][stream], and the host as [stream][feature].
std::vector<float> each_transposed(std::span<const float> values, std::size_t rows,
                                   std::size_t columns) {
  if (rows == 1 || columns == 1) {
    return {values.begin(), values.end()};
  }
  std::vector<float> result;
  result.reserve(values.size());
  for (std::size_t first = 0; first < values.size(); first += rows * columns) {
    const std::vector<float> part = transposed(values.subspan(first), rows, columns, columns);
    result.insert(result.end(), part.begin(), part.end());
  }
  return result;
}

bool is_input(const Stage& stage, std::size_t sequence) {
  return stage.graph.sequences[sequence].role == Sequence::Role::input;
}

}  // namespace

Stimulus size_of_stage(const StagePlan& plan, const Stage& stage, const Stimulus& run,
                       Role image_role) {
  const std::size_t steps = stage.timed || !plan.flow.has_time_axis() ? run.steps : 1;
  if (stage.kind != Stage::Kind::maps) {
    return {run.streams, steps};
  }
  const std::size_t images = run.streams * steps;
  return image_role == stream_role ? Stimulus{images, 1} : Stimulus{1, images};
}

StageValues::StageValues(const StagePlan& plan, const Stimulus& stimulus, Role image_role)
    : plan_(plan),
      run_(stimulus),
      image_role_(image_role),
      tensors_(plan.flow, stimulus.streams, stimulus.steps),
      uses_(plan) {
  const Graph& flow = plan.flow;
  std::vector<std::size_t> loads;
  for (const std::size_t index : flow.live_nodes()) {
    if (flow.nodes[index].op == Op::load) {
      loads.push_back(index);
      const Sequence& sequence = flow.sequences[flow.nodes[index].access.sequence];
      tensors_.create(index, sequence.steps.value_or(stimulus.steps));
    }
  }
  each_chunk(flow, stimulus, [&](const Chunk& chunk, const SequenceValues<float>& inputs) {
    for (const std::size_t index : loads) {
      const std::size_t sequence = flow.nodes[index].access.sequence;
      tensors_.write(
          index, chunk.of(flow.sequences[sequence]),
          each_transposed(inputs[sequence], flow.sequences[sequence].features, chunk.streams));
    }
  });
}

void StageValues::done_with(const std::vector<Views>& operands) {
  uses_.done_with(operands, [&](std::size_t tensor) { tensors_.release(tensor); });
}

void StageValues::run_on_host(const Stage& stage) {
  for (const std::size_t index : stage.nodes) {
    compute_on_host(plan_.flow, plan_.flow.nodes[index], tensors_);
    done_with(plan_.flow.nodes[index].inputs);
  }
}

std::size_t StageValues::steps_of(const Stage& stage, std::size_t sequence) const {
  return stage.graph.sequences[sequence].steps.value_or(tensors_.steps_if(stage.timed));
}

/// Images are numbered through all streams of the first step, then of the second, and so on.
template <class Visit>
void StageValues::each_part(const Stage& stage, std::size_t sequence, const Chunk& chunk,
                            const Visit& visit) const {
  if (stage.kind != Stage::Kind::maps) {
    visit(chunk.of(stage.graph.sequences[sequence]));
    return;
  }
  const std::size_t first = chunk.first_stream + chunk.first_step;  // one of which is 0
  const std::size_t end = first + chunk.streams * chunk.steps;
  for (std::size_t image = first; image < end;) {
    const std::size_t stream = image % run_.streams;
    const std::size_t count = std::min(run_.streams - stream, end - image);
    const std::size_t steps = count == run_.streams ? (end - image) / count : 1;
    visit(Chunk{run_.streams, run_.steps, stream, count, image / run_.streams, steps});
    image += count * steps;
  }
}

Stimulus StageValues::inputs_of(const Stage& stage) const {
  for (std::size_t sequence = 0; sequence < stage.sequences.size(); ++sequence) {
    if (is_input(stage, sequence)) {
      tensors_.require_finite(stage.sequences[sequence], steps_of(stage, sequence));
    }
  }
  Stimulus stimulus = size_of_stage(plan_, stage, run_, image_role_);
  stimulus.source = [this, &stage](std::size_t sequence, const Chunk& chunk) {
    std::vector<float> values;
    each_part(stage, sequence, chunk, [&](const Chunk& part) {
      const std::vector<float> more = tensors_.read(stage.sequences[sequence], part);
      const std::size_t held = values.size();
      values.resize(held + more.size());
      std::ranges::copy(more, values.data() + held);
    });
    return each_transposed(values, chunk.streams, stage.sequences[sequence].size());
  };
  return stimulus;
}

Stimulus StageValues::start(const Stage& stage) {
  for (std::size_t sequence = 0; sequence < stage.sequences.size(); ++sequence) {
    if (!is_input(stage, sequence)) {
      tensors_.create(stage.sequences[sequence].list()[0].tensor, steps_of(stage, sequence));
    }
  }
  return inputs_of(stage);
}

void StageValues::take_output(const Stage& stage, std::size_t sequence, const Chunk& chunk,
                              std::span<const float> values) {
  const View& whole = stage.sequences[sequence].list()[0];
  const std::vector<float> all = each_transposed(values, whole.size, chunk.streams);
  std::span rest(all);
  each_part(stage, sequence, chunk, [&](const Chunk& part) {
    const std::size_t count = part.streams * part.steps * whole.size;
    require(count <= rest.size(), "a stage's output does not fill its chunk");
    tensors_.write(whole.tensor, part, rest.first(count));
    rest = rest.subspan(count);
  });
}

void StageValues::finish(const Stage& stage) { done_with(stage.sequences); }

void StageValues::run_in_float(const Stage& stage, const Graph& loops) {
  FloatReference reference(loops);
  each_chunk(loops, start(stage), [&](const Chunk& chunk, const SequenceValues<float>& inputs) {
    const SequenceValues<float> outputs =
        in_users_order(loops, reference.run(chunk, inputs), chunk.streams);
    for (std::size_t sequence = 0; sequence < outputs.size(); ++sequence) {
      if (!outputs[sequence].empty()) {
        take_output(stage, sequence, chunk, outputs[sequence]);
      }
    }
  });
  finish(stage);
}

void StageValues::check_outputs() const {
  for (const Node& node : plan_.flow.nodes) {
    if (node.op == Op::store) {
      tensors_.require_finite(
          node.inputs[0], plan_.flow.sequences[node.access.sequence].steps.value_or(run_.steps));
    }
  }
}

SequenceValues<float> StageValues::outputs(const Chunk& chunk) const {
  const Graph& flow = plan_.flow;
  SequenceValues<float> values(flow.sequences.size());
  for (const Node& node : flow.nodes) {
    if (node.op != Op::store) {
      continue;
    }
    if (const Sequence& sequence = flow.sequences[node.access.sequence];
        !sequence.steps || chunk.ends()) {
      values[node.access.sequence] = each_transposed(
          tensors_.read(node.inputs[0], chunk.of(sequence)), chunk.streams, sequence.features);
    }
  }
  return values;
}

}  // namespace esesim
