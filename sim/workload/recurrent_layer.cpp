#include "workload/recurrent_layer.hpp"

#include <array>

#include "support/error.hpp"
#include "workload/layer_list.hpp"

namespace esesim {
namespace {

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
  Cell cell;
  cell.type = type;
  if (entry.find("projection") != nullptr || weights.has("weight_hr" + suffix)) {
    const std::size_t rows = weights.size("projection", "weight_hr" + suffix, 0);
    cell.projection = weights.matrices("weight_hr" + suffix, {label + ".Wym"}, rows, cells)[0];
  }
  const std::size_t outputs = cell.projection ? cell.projection->rows : cells;
  const auto input = weights.matrices("weight_ih" + suffix, labels('x'), cells, inputs);
  const auto recurrent = weights.matrices("weight_hh" + suffix, labels('r'), cells, outputs);
  const auto bias = weights.vectors("bias_ih" + suffix, letters.size(), cells);
  const auto recurrent_bias = weights.vectors("bias_hh" + suffix, letters.size(), cells);
  const bool peepholes =
      type == Cell::Type::lstm && weights.option("peepholes", "peephole_i" + suffix, false);
  for (std::size_t gate = 0; gate < letters.size(); ++gate) {
    cell.gates.push_back({input[gate], recurrent[gate], bias[gate], recurrent_bias[gate]});
    const std::string peephole = fmt::format("peephole_{}{}", letters[gate], suffix);
    if (type == Cell::Type::lstm && letters[gate] != 'c' && (peepholes || weights.has(peephole))) {
      cell.gates.back().peephole = weights.vectors(peephole, 1, cells)[0];
    }
  }
  if (const Yaml* name = entry.find(type == Cell::Type::lstm ? "cell_activation" : "activation")) {
    cell.candidate_function = read_function(*name);
  }
  if (const Yaml* reset_after = entry.find("reset_after")) {
    cell.reset_after = reset_after->flag();
  }
  return cell;
}

std::size_t stack_height(const Yaml& entry, const LayerWeights& weights) {
  std::size_t found = 1;
  while (weights.has(fmt::format("weight_ih_l{}", found))) {
    ++found;
  }
  const Yaml* given = entry.find("layers");
  const auto height = given != nullptr ? static_cast<std::size_t>(given->integer(1, 256)) : found;
  if (weights.trained() && height != found) {
    entry.fail(fmt::format("layers is {}, but the checkpoint has {}", height, found));
  }
  return height;
}

View run_cell(NetworkBuilder& builder, const Cell& cell, const View& input) {
  const CellState state = add_cell_state(builder, cell);
  add_cell_step(builder, cell, input, state);
  return state.output;
}

}  // namespace

void add_recurrent_layers(Flow& flow, const Yaml& entry, const LayerWeights& weights,
                          Cell::Type type, bool last) {
  const CellKind& kind = kind_of(type);
  std::vector<std::string> keys = {"type",   "name",          "inputs",  "cells",
                                   "layers", "bidirectional", "density", "unevenness"};
  keys.insert(keys.end(), kind.keys.begin(), kind.keys.end());
  entry.expect_keys(keys);

  NetworkBuilder& builder = flow.builder;
  const std::size_t height = stack_height(entry, weights);
  const bool both_ways = weights.option("bidirectional", "weight_ih_l0_reverse", false);
  for (std::size_t level = 0; level < height; ++level) {
    const std::string suffix = weights.has("weight_ih") ? "" : fmt::format("_l{}", level);
    const std::string label = height == 1 ? weights.name() : weights.name() + suffix;
    builder.begin_layer({label, kind.name, true});
    const View input = level == 0 ? flow.take(entry, weights, "weight_ih" + suffix) : flow.take();
    const Cell forward = read_cell(entry, weights, type, suffix, label, input.size);
    if (!both_ways) {
      flow.give(run_cell(builder, forward, input));
      continue;
    }
    Access source = flow.in_memory();
    const bool ends = last && level + 1 == height;
    Access target = builder.sequence({ends ? "output" : label,
                                      ends ? Sequence::Role::output : Sequence::Role::internal,
                                      2 * forward.outputs()});
    flow.give(target);
    builder.store(target, run_cell(builder, forward, input));

    builder.begin_layer({label + "_reverse", kind.name, true});
    builder.begin_loop();
    source.reverse = target.reverse = true;
    target.offset = forward.outputs();
    const Cell backward =
        read_cell(entry, weights, type, suffix + "_reverse", label + "_reverse", input.size);
    if (backward.outputs() != forward.outputs()) {
      entry.fail("the two directions differ in size");
    }
    builder.store(target, run_cell(builder, backward, builder.load(source, input.size, "x")));
  }
}

}  // namespace esesim
