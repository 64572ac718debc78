#include "workload/onnx/loop_plan.hpp"

#include <algorithm>
#include <utility>

namespace esesim::importer {
namespace {

std::size_t timed_loop_from(std::size_t loop) { return loop | 1U; }
std::size_t single_loop_from(std::size_t loop) { return loop + loop % 2; }

}  // namespace

LoopPlan::LoopPlan(const Dataflow& flow) : loops(1), flow_(flow), loop_of_(flow.operations.size()) {
  const std::vector<std::size_t> uses = flow.uses();
  for (const Feed& feed : flow.feeds) {
    if (const Operation& input = flow.operations[feed.operation]; uses[feed.operation] > 0) {
      sequence_of_operation[feed.operation] =
          add_sequence(input.name, Sequence::Role::input, input.size, input.timed);
    }
  }
  for (std::size_t index = 0; index < uses.size(); ++index) {
    if (uses[index] > 0) {
      place(index);
    }
  }
  for (const GraphOutput& output : flow.outputs) {
    const Runs& runs = output.value.runs();
    const bool timed = output.value.layout.find(step_role) != nullptr;
    outputs.push_back({add_sequence(output.name, Sequence::Role::output, runs.size(), timed),
                       runs.source_order()});
    store(runs.ordered(outputs.back().order).list(), outputs.back().sequence, timed, false);
  }
}

LoopPlan::Loop& LoopPlan::loop_at(std::size_t loop) {
  loops.resize(std::max(loops.size(), loop + 1));
  return loops[loop];
}

bool LoopPlan::passes(const Run& run) const {
  const Operation& source = flow_.operations[run.source];
  return source.timed && source.kind != Operation::Kind::input;
}

std::vector<LoopPlan::Piece> LoopPlan::pieces(const Runs& operand, std::size_t loop) const {
  std::vector<Piece> found;
  for (const Run& run : operand.list()) {
    const bool in_memory = passes(run) && loop_of_[run.source] < loop;
    if (found.empty() || !in_memory || !found.back().in_memory) {
      found.push_back({{}, in_memory});
    }
    found.back().runs.push_back(run);
    found.back().size += run.count;
  }
  return found;
}

void LoopPlan::place(std::size_t index) {
  const Operation& operation = flow_.operations[index];
  switch (operation.kind) {
    case Operation::Kind::state:
      states.push_back(index);
      return;
    case Operation::Kind::input:
    case Operation::Kind::constant:
      return;
    case Operation::Kind::step:
    case Operation::Kind::reverse:
      loop_of_[index] = loop_for_move(index);
      break;
    default:
      loop_of_[index] = loop_for_arithmetic(operation);
  }
  loop_at(loop_of_[index]).operations.push_back(index);
}

std::size_t LoopPlan::loop_for_arithmetic(const Operation& operation) {
  std::size_t loop = 0;
  for (const Runs& operand : operation.inputs) {
    std::optional<std::size_t> passing;
    for (const Run& run : operand.list()) {
      const std::size_t source = loop_of_[run.source];
      loop = std::max(loop, source);
      // What several loops compute is joined in memory.
      if (passes(run)) {
        const std::size_t before = std::exchange(passing, source).value_or(source);
        loop = std::max(loop, before == source ? 0 : std::max(before, source) + 1);
      }
    }
  }
  if (!operation.timed) {
    return single_loop_from(loop);
  }
  loop = timed_loop_from(loop);
  if (operation.cell) {
    while (loop_at(loop).backward.value_or(operation.backward) != operation.backward) {
      loop += 2;
    }
    loops[loop].backward = operation.backward;
  }
  for (const Runs& operand : operation.inputs) {
    for (const Piece& piece : pieces(operand, loop)) {
      if (piece.in_memory && !sequence_of_piece.contains(piece.runs)) {
        const std::size_t sequence = sequence_of_piece[piece.runs] =
            add_sequence(flow_.operations[piece.runs[0].source].name, Sequence::Role::internal,
                         piece.size, true);
        store(piece.runs, sequence, true, false);
      }
    }
  }
  return loop;
}

std::size_t LoopPlan::loop_for_move(std::size_t index) {
  const Operation& move = flow_.operations[index];
  const Run& run = move.inputs[0].list()[0];
  const bool takes_step = move.kind == Operation::Kind::step;
  if (takes_step && move.step == 0 && passes(run)) {
    // The step with which a loop ends is still on chip afterwards.
    std::optional<bool>& backward = loops[loop_of_[run.source]].backward;
    backward = backward.value_or(!move.backward);
    if (backward != move.backward) {
      return loop_of_[run.source] + 1;
    }
  }
  const std::size_t sequence = sequence_of_operation[index] =
      add_sequence(move.name, Sequence::Role::internal, move.size, true);
  return store({run}, sequence, true, !takes_step || move.backward) + (takes_step ? 1 : 2);
}

std::size_t LoopPlan::add_sequence(const std::string& name, Sequence::Role role,
                                   std::size_t features, bool timed) {
  const bool once = flow_.has_time_axis && !timed;
  sequences.push_back({name, role, features, once ? std::optional<std::size_t>(1) : std::nullopt});
  return sequences.size() - 1;
}

std::size_t LoopPlan::store(const std::vector<Run>& runs, std::size_t sequence, bool timed,
                            bool flipped) {
  std::size_t offset = 0;
  std::size_t last = 0;
  for (const Run& run : runs) {
    // What is computed once stays on chip, and can wait for the end.
    const std::size_t loop =
        timed ? timed_loop_from(loop_of_[run.source]) : single_loop_from(loops.size() - 1);
    loop_at(loop).stores.emplace(run.source, Store{run, sequence, offset, flipped});
    offset += run.count;
    last = std::max(last, loop);
  }
  return last;
}

}  // namespace esesim::importer
