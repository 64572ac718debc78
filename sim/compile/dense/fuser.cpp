#include "compile/dense/fuser.hpp"

#include "compile/dense/tiling.hpp"

namespace esesim::dense {
namespace {

using LayerKind = CnnLayer::Kind;

Pooling pooling_of(const CnnLayer& layer) {
  if (layer.kind == LayerKind::max_pool) {
    return Pooling::maximum;
  }
  return layer.kind == LayerKind::average_pool ? Pooling::average : Pooling::none;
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
Pass pass_of(const Cnn& cnn, const CnnLayer& layer, const EngineShape& engine) {
  MapShape in = cnn.maps[layer.inputs[0]];
  const MapShape& out = cnn.maps[layer.output];
  const bool windowed = layer.kind != LayerKind::add && layer.kind != LayerKind::activate;
  WindowAxis rows = windowed ? layer.rows : WindowAxis();
  WindowAxis columns = windowed ? layer.columns : WindowAxis();
  if (is_fully_connected(cnn, layer)) {
    // A convolver takes the vector in pieces that fill as much of its window as they can.
    columns = {largest_divisor(in.size(), engine.kernel_columns)};
    rows = {largest_divisor(in.size() / columns.kernel, engine.kernel_rows)};
    in = {in.size() / columns.kernel / rows.kernel, rows.kernel, columns.kernel};
  }
  Pass pass;
  pass.window_pooling = pooling_of(layer);
  pass.input = view_of(in);
  pass.output = view_of(out);
  const bool count_padding = layer.count_padding && layer.kind == LayerKind::average_pool;
  pass.rows = axis_of(rows, in.height, out.height, count_padding);
  pass.columns = axis_of(columns, in.width, out.width, count_padding);
  if (layer.kind == LayerKind::convolution) {
    const bool depthwise =
        layer.groups > 1 && layer.groups == in.channels && layer.groups == out.channels;
    pass.kind = depthwise ? Pass::Kind::depthwise : Pass::Kind::convolution;
    pass.groups = depthwise ? 1 : layer.groups;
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

Fuser::Fuser(const Cnn& cnn, Plan& plan)
    : cnn_(cnn),
      plan_(plan),
      readers_(cnn.maps.size()),
      made_(cnn.maps.size()),
      taken_(cnn.layers.size()) {
  for (std::size_t index = 0; index < cnn.layers.size(); ++index) {
    for (const std::size_t map : cnn.layers[index].inputs) {
      readers_[map].push_back(index);
    }
  }
  for (const CnnPort& port : cnn.outputs) {
    readers_[port.map].push_back(host);
  }
  for (const CnnPort& port : cnn.inputs) {
    made_[port.map] = true;
  }
}

void Fuser::add_pass(std::size_t first, const EngineShape& engine) {
  const CnnLayer& layer = cnn_.layers[first];
  Pass& pass = plan_.passes.emplace_back(pass_of(cnn_, layer, engine));
  PassLayers& fused =
      plan_.layers.emplace_back(PassLayers{.first = first,
                                           .input = layer.inputs[0],
                                           .output = layer.output,
                                           .fully_connected = is_fully_connected(cnn_, layer)});
  if (layer.kind == LayerKind::add) {
    fused.add = first;
    fused.residual = layer.inputs[1];
  } else {
    fuse_add(fused);
  }
  if (fused.residual) {
    pass.residual = view_of(cnn_.maps[*fused.residual]);
  }
  fuse_pool(fused, pass, engine);
  made_[fused.output] = true;
}

const CnnLayer* Fuser::only_reader(std::size_t map) const {
  const auto& readers = readers_[map];
  return readers.size() == 1 && readers[0] != host ? &cnn_.layers[readers[0]] : nullptr;
}

std::size_t Fuser::take_reader(PassLayers& fused) {
  const std::size_t index = readers_[fused.output][0];
  taken_[index] = true;
  fused.output = cnn_.layers[index].output;
  return index;
}

void Fuser::fuse_add(PassLayers& fused) {
  const CnnLayer* next = only_reader(fused.output);
  if (next == nullptr || next->kind != LayerKind::add) {
    return;
  }
  if (const std::size_t other = next->inputs[next->inputs[0] == fused.output ? 1 : 0];
      made_[other]) {
    fused.residual = other;
    fused.add = take_reader(fused);
  }
}

void Fuser::fuse_pool(PassLayers& fused, Pass& pass, const EngineShape& engine) {
  const CnnLayer* next = only_reader(fused.output);
  if (next == nullptr || pooling_of(*next) == Pooling::none || pass.kind == Pass::Kind::bypass) {
    return;
  }
  const MapShape& out = cnn_.maps[next->output];
  Pass pooled = pass;
  pooled.pooling = pooling_of(*next);
  pooled.output = view_of(out);
  pooled.rows.pool = next->rows.kernel;
  pooled.columns.pool = next->columns.kernel;
  if (pools_in_place(next->rows, pass.output.height, out.height) &&
      pools_in_place(next->columns, pass.output.width, out.width) &&
      can_tile(pooled, engine, plan_.setup.params)) {
    pass = pooled;
    fused.pool = take_reader(fused);
  }
}

}  // namespace esesim::dense
