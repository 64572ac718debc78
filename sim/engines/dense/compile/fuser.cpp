#include "engines/dense/compile/fuser.hpp"

#include "engines/dense/compile/plan.hpp"

namespace esesim::dense {
namespace {

Pooling pooling_of(const Node& layer) {
  if (layer.op == Op::max_pool) {
    return Pooling::maximum;
  }
  return layer.op == Op::average_pool ? Pooling::average : Pooling::none;
}

MapView view_of(const MapShape& shape) {
  const auto height = static_cast<std::uint32_t>(shape.height);
  return {0, static_cast<std::uint32_t>(shape.channels), height,
          static_cast<std::uint32_t>(shape.width), height};
}

Axis axis_of(const WindowAxis& given, std::size_t inputs, std::size_t outputs, bool count_padding) {
  const auto narrow = [](std::size_t value) { return static_cast<std::uint32_t>(value); };
  const Window window{narrow(given.kernel),
                      narrow(outputs > 1 ? given.stride : 1),
                      narrow(given.dilation),
                      narrow(given.pad_before),
                      count_padding ? -static_cast<std::int64_t>(given.pad_before) : 0,
                      static_cast<std::int64_t>(inputs + (count_padding ? given.pad_after : 0))};
  return {.window = window, .outputs = narrow(outputs)};
}

std::size_t largest_divisor(std::size_t number, std::size_t most) {
  std::size_t divisor = std::max<std::size_t>(most, 1);
  while (number % divisor != 0) {
    --divisor;
  }
  return divisor;
}

/// One layer alone, as one tile.
Pass pass_of(const Graph& cnn, const Node& layer, const EngineShape& engine) {
  MapShape in = cnn.tensors[layer.input(0).tensor].shape;
  const MapShape& out = cnn.tensors[layer.result.tensor].shape;
  WindowAxis rows = layer.window.rows;
  WindowAxis columns = layer.window.columns;
  if (is_fully_connected(layer)) {
    // A convolver takes the vector in pieces that fill as much of its window as they can.
    columns = {largest_divisor(in.size(), engine.kernel_columns)};
    rows = {largest_divisor(in.size() / columns.kernel, engine.kernel_rows)};
    in = {in.size() / columns.kernel / rows.kernel, rows.kernel, columns.kernel};
  }
  Pass pass;
  pass.window_pooling = pooling_of(layer);
  pass.input = view_of(in);
  pass.output = view_of(out);
  const bool count_padding = layer.window.count_padding && layer.op == Op::average_pool;
  pass.rows = axis_of(rows, in.height, out.height, count_padding);
  pass.columns = axis_of(columns, in.width, out.width, count_padding);
  if (layer.op == Op::convolution) {
    const bool depthwise = layer.window.groups > 1 && layer.window.groups == in.channels &&
                           layer.window.groups == out.channels;
    pass.kind = depthwise ? Pass::Kind::depthwise : Pass::Kind::convolution;
    pass.groups = depthwise ? 1 : layer.window.groups;
    pass.streams = engine.convolver();
  }
  return pass;
}

/// Windows that neither overlap nor leave the map can be pooled tile by tile.
bool pools_in_place(const WindowAxis& axis, std::size_t inputs, std::size_t outputs) {
  return (axis.stride == axis.kernel || outputs == 1) && axis.span() == axis.kernel &&
         axis.pad_before == 0 && outputs * axis.kernel <= inputs;
}

}  // namespace

Fuser::Fuser(const Graph& cnn, Plan& plan)
    : cnn_(cnn),
      plan_(plan),
      readers_(cnn.tensors.size()),
      made_(cnn.tensors.size()),
      taken_(cnn.nodes.size()) {
  for (std::size_t index = 0; index < cnn.nodes.size(); ++index) {
    const Node& node = cnn.nodes[index];
    for (std::size_t input = 0; input < node.inputs.size(); ++input) {
      readers_[node.input(input).tensor].push_back(index);
    }
    made_[index] = node.op == Op::load;
  }
}

void Fuser::add_pass(std::size_t first, const EngineShape& engine) {
  const Node& layer = cnn_.nodes[first];
  Pass& pass = plan_.passes.emplace_back(pass_of(cnn_, layer, engine));
  PassLayers& fused =
      plan_.layers.emplace_back(PassLayers{.first = first,
                                           .input = layer.input(0).tensor,
                                           .output = layer.result.tensor,
                                           .fully_connected = is_fully_connected(layer)});
  if (layer.op == Op::sum) {
    fused.add = first;
    fused.residual = layer.input(1).tensor;
  } else {
    fuse_add(fused);
  }
  if (fused.residual) {
    pass.residual = view_of(cnn_.tensors[*fused.residual].shape);
  }
  fuse_pool(fused, pass, engine);
  made_[fused.output] = true;
}

const Node* Fuser::only_reader(std::size_t map) const {
  const auto& readers = readers_[map];
  return readers.size() == 1 ? &cnn_.nodes[readers[0]] : nullptr;
}

std::size_t Fuser::take_reader(PassLayers& fused) {
  const std::size_t index = readers_[fused.output][0];
  taken_[index] = true;
  fused.output = cnn_.nodes[index].result.tensor;
  return index;
}

void Fuser::fuse_add(PassLayers& fused) {
  const Node* next = only_reader(fused.output);
  if (next == nullptr || next->op != Op::sum) {
    return;
  }
  if (const std::size_t other = next->input(next->input(0).tensor == fused.output ? 1 : 0).tensor;
      made_[other]) {
    fused.residual = other;
    fused.add = take_reader(fused);
  }
}

void Fuser::fuse_pool(PassLayers& fused, Pass& pass, const EngineShape& engine) {
  const Node* next = only_reader(fused.output);
  if (next == nullptr || pooling_of(*next) == Pooling::none || pass.kind == Pass::Kind::bypass) {
    return;
  }
  const MapShape& out = cnn_.tensors[next->result.tensor].shape;
  Pass pooled = pass;
  pooled.pooling = pooling_of(*next);
  pooled.output = view_of(out);
  pooled.rows.pool = next->window.rows.kernel;
  pooled.columns.pool = next->window.columns.kernel;
  if (pools_in_place(next->window.rows, pass.output.height, out.height) &&
      pools_in_place(next->window.columns, pass.output.width, out.width) &&
      can_tile(pooled, engine, plan_.setup.params)) {
    pass = pooled;
    fused.pool = take_reader(fused);
  }
}

}  // namespace esesim::dense
