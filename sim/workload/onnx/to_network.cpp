#include "workload/onnx/to_network.hpp"

#include <algorithm>

#include "support/error.hpp"
#include "workload/onnx/weight_rows.hpp"

namespace esesim::importer {
namespace {

Matrix sparse_weights(std::string name, const Weights& weights, const Operation& operation) {
  auto rows = std::make_shared<SparseMatrix>(weights.columns);
  const auto values =
      std::span(*weights.values)
          .subspan(weights.first_row * weights.columns, weights.rows * weights.columns);
  rows->reserve(values.size() - static_cast<std::size_t>(std::ranges::count(values, 0.0F)));
  each_weight_row(weights, operation.order, operation.affine.scale,
                  [&](std::span<const float> row) { rows->add_dense_row(row); });
  const bool as_in_file = operation.order.empty() && !weights.initializer.empty();
  return {.name = std::move(name),
          .rows = weights.rows,
          .columns = weights.columns,
          .weights = std::move(rows),
          .tensor = as_in_file ? weights.initializer : "",
          .first_row = as_in_file ? weights.first_row : 0};
}

Reals finite_list(const Reals& list, std::size_t size) {
  require_finite_numbers(list);
  return stretched(list, size);
}

class NetworkWriter {
 public:
  NetworkWriter(const Dataflow& flow, const LoopPlan& plan) : flow_(flow), plan_(plan) {}

  Network write() {
    for (const Sequence& sequence : plan_.sequences) {
      builder_.sequence(sequence);
    }
    for (loop_ = 0; loop_ < plan_.loops.size(); ++loop_) {
      const bool once = flow_.has_time_axis && loop_ % 2 == 0;
      builder_.begin_loop(once ? std::optional<std::size_t>(1) : std::nullopt);
      loaded_.clear();
      stores_ = plan_.loops[loop_].stores;
      for (const std::size_t index : plan_.loops[loop_].operations) {
        const Operation& operation = flow_.operations[index];
        enter_layer(operation.layer);
        at_place(operation.node, [&] {
          const View result = compute(index);
          views_[index] = result;
          store_from(index);
        });
      }
      while (!stores_.empty()) {
        enter_layer(flow_.operations[stores_.begin()->first].layer);
        store_from(stores_.begin()->first);
      }
    }
    update_state();
    return builder_.finish();
  }

 private:
  /// Values that only pass through belong to no layer of the graph.
  void enter_layer(std::optional<std::size_t> layer) {
    const auto [found, added] = layers_.emplace(layer, layers_.size());
    if (added) {
      builder_.begin_layer(layer ? flow_.layers[*layer] : Layer{"copy", "vector"});
    } else if (layer != layer_) {
      builder_.resume_layer(found->second);
    }
    layer_ = layer;
  }

  [[nodiscard]] Access access_to(std::size_t sequence, std::size_t offset, bool flipped) const {
    const Sequence& target = plan_.sequences[sequence];
    return {sequence, offset, target.steps ? 0 : target.features,
            plan_.loops[loop_].backward.value_or(false) != flipped};
  }

  /// A whole step of a sequence, once in each loop.
  View load(std::size_t sequence) {
    if (!loaded_.contains(sequence)) {
      loaded_[sequence] =
          builder_.load(access_to(sequence, 0, false), plan_.sequences[sequence].features, "x");
    }
    return loaded_[sequence];
  }

  View view_of(const Run& run) {
    constexpr std::size_t most_runs = std::size_t{1} << 15U;
    if (++runs_ > most_runs) {
      refuse("the graph is past the limit of {} pieces of vectors to read", most_runs);
    }
    const Operation& source = flow_.operations[run.source];
    if (source.kind == Operation::Kind::input) {
      return load(plan_.sequence_of_operation.at(run.source)).slice(run.offset, run.count);
    }
    if (!views_.contains(run.source)) {
      views_[run.source] =
          source.kind == Operation::Kind::state
              ? builder_.tensor(source.name, source.size)
              : builder_.constant("constant", finite_list(source.affine.shift, source.size));
    }
    return views_[run.source].slice(run.offset, run.count);
  }

  std::vector<View> views_of(const Runs& operand) {
    std::vector<View> views;
    for (const LoopPlan::Piece& piece : plan_.pieces(operand, loop_)) {
      views.push_back(piece.in_memory ? load(plan_.sequence_of_piece.at(piece.runs))
                                      : view_of(piece.runs[0]));
    }
    return views;
  }

  View copy_into(const View& target, const std::vector<View>& parts) {
    std::size_t offset = 0;
    for (const View& part : parts) {
      builder_.sum({part}, target.slice(offset, part.size));
      offset += part.size;
    }
    return target;
  }

  View operand(const Runs& runs) {
    const std::vector<View> parts = views_of(runs);
    return parts.size() == 1 ? parts[0] : copy_into(builder_.tensor("", runs.size()), parts);
  }

  void store_from(std::size_t source) {
    const auto [first, end] = stores_.equal_range(source);
    for (auto entry = first; entry != end; ++entry) {
      const LoopPlan::Store& store = entry->second;
      builder_.store(access_to(store.sequence, store.offset, store.flipped), view_of(store.run));
    }
    stores_.erase(first, end);
  }

  /// A cell's first state can be loaded straight into its place.
  [[nodiscard]] std::optional<Run> copied_input(const Operation& operation) const {
    if (operation.kind != Operation::Kind::sum || operation.inputs.size() != 1) {
      return std::nullopt;
    }
    const std::vector<Run>& runs = operation.inputs[0].list();
    return runs.size() == 1 && flow_.operations[runs[0].source].kind == Operation::Kind::input
               ? std::optional(runs[0])
               : std::nullopt;
  }

  View compute(std::size_t index) {
    const Operation& operation = flow_.operations[index];
    if (const auto found = plan_.sequence_of_operation.find(index);
        found != plan_.sequence_of_operation.end()) {
      return builder_.load(access_to(found->second, operation.step * operation.size, false),
                           operation.size);
    }
    if (operation.kind == Operation::Kind::step) {
      return view_of(operation.inputs[0].list()[0]);
    }
    if (operation.kind == Operation::Kind::memory) {
      return memories_.at(operation.inputs[0].list()[0].source);
    }
    if (const std::optional<Run> run = copied_input(operation)) {
      return builder_.load(
          access_to(plan_.sequence_of_operation.at(run->source), run->offset, false), run->count);
    }
    std::vector<View> in;
    in.reserve(operation.inputs.size());
    for (const Runs& runs : operation.inputs) {
      in.push_back(runs.size() > 0 ? operand(runs) : View());
    }
    switch (operation.kind) {
      case Operation::Kind::cell:
        return run_cell(index, in);
      case Operation::Kind::product:
        return add_fully_connected(
            builder_, sparse_weights(layer_name(), operation.weights[0], operation),
            finite_list(operation.affine.shift, operation.size), Function::identity(), in[0]);
      case Operation::Kind::affine:
        return scale_and_shift(operation.affine, in[0]);
      case Operation::Kind::activate:
        return builder_.activate(operation.function, in[0]);
      case Operation::Kind::multiply:
        return builder_.multiply(in[0], in[1]);
      case Operation::Kind::maximum:
        return builder_.maximum(in);
      default:
        return builder_.sum(in, {}, operation.negated);
    }
  }

  [[nodiscard]] const std::string& layer_name() const {
    return flow_.layers[layer_.value_or(0)].name;
  }

  View scale_and_shift(const Affine& affine, const View& x) {
    const auto list = [&](const char* name, const Reals& numbers) {
      return builder_.constant(name, finite_list(numbers, x.size));
    };
    if (affine.scale.empty()) {
      return builder_.sum({x, list("shift", affine.shift)});
    }
    const View scale = list("scale", affine.scale);
    return affine.shift.empty() ? builder_.multiply(x, scale)
                                : builder_.multiply_add(x, scale, list("shift", affine.shift));
  }

  /// `in` is x, then whichever of h and c have been given their first values.
  View run_cell(std::size_t index, std::vector<View> in) {
    const Operation& operation = flow_.operations[index];
    Cell cell = *operation.cell;
    const std::string_view letters =
        std::array{"ifco", "rzn", "h"}.at(static_cast<std::size_t>(cell.type));
    for (std::size_t gate = 0; gate < cell.gates.size(); ++gate) {
      const std::string name = fmt::format("{}.W{}", layer_name(), letters[gate]);
      cell.gates[gate].input = sparse_weights(name + "x", operation.weights[2 * gate], operation);
      cell.gates[gate].recurrent =
          sparse_weights(name + "r", operation.weights[2 * gate + 1], operation);
    }
    for (std::size_t part = 1; part < in.size(); ++part) {
      in[part] =
          in[part].size > 0 ? in[part] : builder_.tensor(part == 1 ? "y" : "c", operation.size);
    }
    in.resize(3);
    add_cell_step(builder_, cell, in[0], {in[1], in[2]});
    memories_[index] = in[2];
    return in[1];
  }

  /// State that comes from other state is set aside first, since that is about to change.
  void update_state() {
    loop_ = 0;
    std::vector<View> targets;
    targets.reserve(plan_.states.size());
    for (const std::size_t index : plan_.states) {
      targets.push_back(operand(Runs(index, flow_.operations[index].size)));
    }
    std::vector<std::vector<View>> sources;
    for (const std::size_t index : plan_.states) {
      for (View& part : sources.emplace_back(views_of(flow_.operations[index].inputs[0]))) {
        const auto holds = [&](const View& target) { return target.overlaps(part); };
        part = std::ranges::any_of(targets, holds) ? builder_.sum({part}) : part;
      }
    }
    for (std::size_t state = 0; state < targets.size(); ++state) {
      copy_into(targets[state], sources[state]);
    }
  }

  const Dataflow& flow_;
  const LoopPlan& plan_;
  NetworkBuilder builder_;
  std::size_t loop_ = 0;
  std::size_t runs_ = 0;
  std::optional<std::size_t> layer_;
  std::map<std::optional<std::size_t>, std::size_t> layers_;  ///< the network's, by the flow's
  std::map<std::size_t, View> views_;                         ///< by operation
  std::map<std::size_t, View> memories_;                      ///< each LSTM's c
  std::map<std::size_t, View> loaded_;                        ///< in this loop, by sequence
  std::multimap<std::size_t, LoopPlan::Store> stores_;        ///< those that this loop still owes
};

}  // namespace

Network to_network(const Dataflow& flow, const LoopPlan& plan) {
  return NetworkWriter(flow, plan).write();
}

}  // namespace esesim::importer
