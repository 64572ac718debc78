#include "workload/onnx/dataflow.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "support/error.hpp"

namespace esesim::importer {
namespace {

template <class Combine>
Reals combined_lists(const Reals& a, const Reals& b, const Combine& combine) {
  if (a.empty() || b.empty()) {
    return a.empty() ? b : a;
  }
  Reals result = stretched(a, std::lcm(a.size(), b.size()));
  std::ranges::transform(result, stretched(b, result.size()), result.begin(), combine);
  return result;
}

void fold_affine(Dataflow& flow) {
  const std::vector<std::size_t> uses = flow.uses();
  for (std::size_t index = 0; index < uses.size(); ++index) {
    Operation& later = flow.operations[index];
    const auto source = later.kind == Operation::Kind::affine && uses[index] > 0
                            ? flow.whole(later.inputs[0])
                            : std::nullopt;
    if (!source || uses[*source] != 1) {
      continue;
    }
    Operation& earlier = flow.operations[*source];
    const bool convolution = earlier.window && !earlier.weights.empty() &&
                             later.affine.in_parts(earlier.window->output.channels);
    if (convolution || earlier.kind == Operation::Kind::product ||
        earlier.kind == Operation::Kind::affine) {
      earlier.affine = earlier.affine.then(later.affine);
      later = std::exchange(earlier, {});
    }
  }
}

/// What will be in some elements of the state at the next call, if that is all that they are.
std::optional<Runs> next_state(const Dataflow& flow, const Runs& runs) {
  Runs next;
  for (const Run& run : runs.list()) {
    const Operation& source = flow.operations[run.source];
    if (source.kind != Operation::Kind::state) {
      return std::nullopt;
    }
    next.append(source.inputs[0], run.offset, run.count);
  }
  return next;
}

/// A cell whose h or c comes back to it unchanged needs no copy of it.
void keep_state_in_cells(Dataflow& flow) {
  for (std::size_t index = 0; index < flow.operations.size(); ++index) {
    Operation& cell = flow.operations[index];
    for (std::size_t part = 1; cell.cell && part < cell.inputs.size(); ++part) {
      const auto copy = flow.whole(cell.inputs[part]);
      // A cell's c is the operation after it.
      if (copy &&
          next_state(flow, flow.operations[*copy].inputs[0]) == Runs(index + part - 1, cell.size)) {
        cell.inputs[part] = {};
      }
    }
  }
}

}  // namespace

Reals stretched(const Reals& values, std::size_t size) {
  Reals result;
  for (const float value : values) {
    result.insert(result.end(), size / values.size(), value);
  }
  return result;
}

Affine Affine::then(const Affine& next) const {
  const Reals scaled_shift =
      shift.empty() ? shift : combined_lists(shift, next.scale, std::multiplies());
  return {combined_lists(scale, next.scale, std::multiplies()),
          combined_lists(scaled_shift, next.shift, std::plus())};
}

std::optional<Affine> Affine::in_parts(std::size_t parts) const {
  Affine result;
  for (const auto list : {&Affine::scale, &Affine::shift}) {
    const Reals fine = stretched(this->*list, std::lcm((this->*list).size(), parts));
    for (std::size_t first = 0; first < fine.size(); first += fine.size() / parts) {
      const auto part = std::span(fine).subspan(first, fine.size() / parts);
      if (std::ranges::adjacent_find(part, std::not_equal_to()) != part.end()) {
        return std::nullopt;
      }
      (result.*list).push_back(part[0]);
    }
  }
  return result;
}

std::optional<std::size_t> Dataflow::whole(const Runs& runs) const {
  if (runs.list().size() != 1 || runs.size() != operations[runs.list()[0].source].size) {
    return std::nullopt;
  }
  return runs.list()[0].source;
}

std::vector<std::size_t> Dataflow::uses() const {
  std::vector<std::size_t> counted(operations.size());
  std::vector<const Runs*> pending;
  pending.reserve(outputs.size());
  for (const GraphOutput& output : outputs) {
    pending.push_back(&output.value.runs());
  }
  while (!pending.empty()) {
    const Runs* runs = pending.back();
    pending.pop_back();
    for (const Run& run : runs->list()) {
      if (counted[run.source]++ == 0) {
        for (const Runs& input : operations[run.source].inputs) {
          pending.push_back(&input);
        }
      }
    }
  }
  return counted;
}

std::vector<std::string> Dataflow::host_notes() const {
  std::vector<std::string> notes;
  for (const Feed& feed : feeds) {
    if (feed.table) {
      notes.push_back("the embedding look-up of " + feed.node);
    }
  }
  for (const GraphOutput& output : outputs) {
    if (output.value.softmax) {
      notes.push_back(output.value.softmax->node);
    }
  }
  return notes;
}

void simplify(Dataflow& flow) {
  keep_state_in_cells(flow);
  fold_affine(flow);
}

void require_finite_numbers(std::span<const float> values) {
  if (!std::ranges::all_of(values, [](float value) { return std::isfinite(value); })) {
    refuse("its constants hold a NaN or an infinity");
  }
}

}  // namespace esesim::importer
