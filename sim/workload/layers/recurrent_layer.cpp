#include "workload/layers/recurrent_layer.hpp"

#include <array>

#include "support/error.hpp"
#include "support/text.hpp"
#include "workload/layers/layer_list.hpp"

namespace esesim {
namespace {

/// Far above real layers, and low enough that a slip of the keyboard is refused at once.
constexpr std::size_t most_cells = std::size_t{1} << 18U;

struct CellKind {
  std::string name;
  std::string gates;  ///< a letter each, as the ESE paper names the matrices
  std::vector<std::string> keys;
};

const CellKind& kind_of(Cell::Type type) {
  static const std::array<CellKind, 3> kinds = {{
      {"lstm", "ifco", {"projection", "peepholes", "cell_activation"}},
      {"gru", "rzn", {"reset_after"}},
      {"rnn", "h", {"activation"}},
  }};
  return kinds.at(static_cast<std::size_t>(type));
}

/// `suffix` ends every tensor's name, and `label` starts every matrix's.
Cell read_cell(const Yaml& entry, const LayerWeights& weights, Cell::Type type,
               const std::string& suffix, const std::string& label, std::size_t inputs) {
  const std::string& letters = kind_of(type).gates;
  const auto labels = [&](char source) {
    std::vector<std::string> names;
    for (const char letter : letters) {
      names.push_back(fmt::format("{}.W{}{}", label, letter, source));
    }
    return names;
  };
  const std::size_t cells = weights.size("cells", "weight_ih" + suffix, 0, letters.size());
  if (cells > most_cells) {
    entry.fail(fmt::format("{} cells are past the limit of {}", with_commas(cells),
                           with_commas(most_cells)));
  }
  Cell cell;
  cell.type = type;
  const bool lstm = type == Cell::Type::lstm;
  if (lstm && (entry.find("projection") != nullptr || weights.has("weight_hr" + suffix))) {
    const std::size_t rows = weights.size("projection", "weight_hr" + suffix, 0);
    cell.projection = weights.matrices("weight_hr" + suffix, {label + ".Wym"}, rows, cells)[0];
  }
  const std::size_t outputs = cell.projection ? cell.projection->rows : cells;
  const auto input = weights.matrices("weight_ih" + suffix, labels('x'), cells, inputs);
  const auto recurrent = weights.matrices("weight_hh" + suffix, labels('r'), cells, outputs);
  const auto bias = weights.vectors("bias_ih" + suffix, letters.size(), cells);
  const auto recurrent_bias = weights.vectors("bias_hh" + suffix, letters.size(), cells);
  for (std::size_t gate = 0; gate < letters.size(); ++gate) {
    cell.gates.push_back({input[gate], recurrent[gate], bias[gate], recurrent_bias[gate]});
    const std::string peephole = fmt::format("peephole_{}{}", letters[gate], suffix);
    if (lstm && letters[gate] != 'c' && weights.option("peepholes", peephole, false)) {
      cell.gates.back().peephole = weights.vectors(peephole, 1, cells)[0];
    }
  }
  if (const Yaml* name = entry.find(lstm ? "cell_activation" : "activation")) {
    cell.candidate_function = read_function(*name);
  }
  if (const Yaml* reset_after = entry.find("reset_after")) {
    cell.reset_after = reset_after->flag();
  }
  return cell;
}

std::size_t stack_height(const Yaml& entry, const LayerWeights& weights) {
  std::size_t found = 1;
  while (!weights.has("weight_ih") && weights.has(fmt::format("weight_ih_l{}", found))) {
    ++found;
  }
  const Yaml* given = entry.find("layers");
  const auto height = given != nullptr ? static_cast<std::size_t>(given->integer(1, 256)) : found;
  if (weights.trained() && height != found) {
    entry.fail(fmt::format("layers is {}, but the checkpoint has {}", height, found));
  }
  return height;
}

View run_cell(Flow& flow, const Yaml& entry, const LayerWeights& weights, const Cell& cell,
              const View& input) {
  const CellState state = add_cell_state(flow.builder, cell);
  add_cell_step(flow.builder, cell, input, state);
  const auto expose = [&](std::string_view key, Sequence::Role role, const std::string& moment) {
    if (const Yaml* wanted = entry.find(key); wanted != nullptr && wanted->flag()) {
      flow.add_state(weights.full_name("h" + moment), role, state.output);
      if (cell.type == Cell::Type::lstm) {
        flow.add_state(weights.full_name("c" + moment), role, state.memory);
      }
    }
  };
  expose("initial_state", Sequence::Role::input, "0");
  expose("final_state", Sequence::Role::output, "n");
  return state.output;
}

}  // namespace

void add_recurrent_layers(Flow& flow, const Yaml& entry, const LayerWeights& weights,
                          Cell::Type type) {
  const CellKind& kind = kind_of(type);
  std::vector<std::string> keys = {"type",          "name",          "inputs",  "cells",
                                   "layers",        "bidirectional", "density", "unevenness",
                                   "initial_state", "final_state"};
  keys.insert(keys.end(), kind.keys.begin(), kind.keys.end());
  entry.expect_keys(keys);

  NetworkBuilder& builder = flow.builder;
  const std::size_t height = stack_height(entry, weights);
  const bool both_ways = weights.option("bidirectional", "weight_ih_l0_reverse", false);
  std::optional<Shape> size;
  const auto check_size = [&](const Cell& cell) {
    const Shape own = {cell.cells(), cell.outputs()};
    if (std::exchange(size, own).value_or(own) != own) {
      entry.fail(fmt::format("the layers or directions of {} differ in size", weights.name()));
    }
  };
  for (std::size_t level = 0; level < height; ++level) {
    const std::string suffix = weights.has("weight_ih") ? "" : fmt::format("_l{}", level);
    const std::string label = height == 1 ? weights.name() : weights.name() + suffix;
    builder.begin_layer({label, kind.name, true});
    const View input = level == 0 ? flow.take(entry, weights, "weight_ih" + suffix) : flow.take();
    const Cell forward = read_cell(entry, weights, type, suffix, label, input.size);
    check_size(forward);
    if (!both_ways) {
      flow.give(run_cell(flow, entry, weights, forward, input));
      continue;
    }
    Access source = flow.in_memory();
    Access target = builder.sequence({label, Sequence::Role::internal, 2 * forward.outputs()});
    flow.give(target);
    builder.store(target, run_cell(flow, entry, weights, forward, input));

    builder.begin_layer({label + "_reverse", kind.name, true});
    builder.begin_loop();
    source.reverse = target.reverse = true;
    target.offset = forward.outputs();
    const Cell backward =
        read_cell(entry, weights, type, suffix + "_reverse", label + "_reverse", input.size);
    check_size(backward);
    builder.store(target,
                  run_cell(flow, entry, weights, backward, builder.load(source, input.size, "x")));
  }
}

}  // namespace esesim
