#include "compile/dense/plan.hpp"

#include "compile/dense/tiling.hpp"
#include "support/error.hpp"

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
                      narrow(given.stride),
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

unsigned kernel_size(const Design& design) {
  return design.engine == EngineKind::convolver ? design.dense.kernel : 0;
}

/// The engine that a pipeline gives `layer`, which is the `position`th with weights.
EngineShape stage_engine(const Cnn& cnn, const CnnLayer& layer, std::size_t position,
                         const Params& params, unsigned kernel) {
  const auto maps = static_cast<unsigned>(cnn.maps[layer.output].channels);
  if (layer.kind != LayerKind::convolution) {
    return {.unroll = {maps, maps}, .multiplies = false};
  }
  const Unroll listed = position < params.stages.size() ? params.stages[position] : params.unroll;
  if (is_fully_connected(cnn, layer)) {
    return {listed};
  }
  const auto inputs = static_cast<unsigned>(cnn.maps[layer.inputs[0]].channels / layer.groups);
  const auto at_once =
      static_cast<unsigned>(layer.groups == maps && inputs == 1 ? maps : maps / layer.groups);
  const auto convolvers = [&](unsigned output_maps) {
    return EngineShape{{output_maps, inputs},
                       static_cast<unsigned>(layer.rows.span()),
                       static_cast<unsigned>(layer.columns.span())};
  };
  switch (params.allocation) {
    case Allocation::parallel:
      return convolvers(at_once);
    case Allocation::one_map:
      return convolvers(1);
    case Allocation::one_multiplier:
      return {{at_once}};
    default:
      return {listed, kernel, kernel};
  }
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
  pass.rows = axis_of(rows, in.height, out.height, layer.count_padding);
  pass.columns = axis_of(columns, in.width, out.width, layer.count_padding);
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

class Fuser {
 public:
  Fuser(const Cnn& cnn, Plan& plan)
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

  [[nodiscard]] bool taken(std::size_t layer) const { return taken_[layer]; }

  /// Adds a pass of layer `first`, and of what the post unit can do after it.
  void add_pass(std::size_t first, const EngineShape& engine) {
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

 private:
  static constexpr std::size_t host = SIZE_MAX;

  [[nodiscard]] const CnnLayer* only_reader(std::size_t map) const {
    const auto& readers = readers_[map];
    return readers.size() == 1 && readers[0] != host ? &cnn_.layers[readers[0]] : nullptr;
  }

  std::size_t take_reader(PassLayers& fused) {
    const std::size_t index = readers_[fused.output][0];
    taken_[index] = true;
    fused.output = cnn_.layers[index].output;
    return index;
  }

  void fuse_add(PassLayers& fused) {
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

  void fuse_pool(PassLayers& fused, Pass& pass, const EngineShape& engine) {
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

  const Cnn& cnn_;
  Plan& plan_;
  std::vector<std::vector<std::size_t>> readers_;
  std::vector<bool> made_;
  std::vector<bool> taken_;
};

/// From the last pass to the first, keeps only the rows or columns that something reads.
void trim_axis(const Cnn& cnn, Plan& plan, Axis Pass::*axis_of_pass, std::size_t MapShape::*size) {
  std::vector<std::size_t> read(cnn.maps.size());
  for (const CnnPort& port : cnn.outputs) {
    read[port.map] = cnn.maps[port.map].*size;
  }
  for (std::size_t index = plan.passes.size(); index-- > 0;) {
    const PassLayers& fused = plan.layers[index];
    Axis& axis = plan.passes[index].*axis_of_pass;
    const std::size_t wanted = read[fused.output];
    axis.outputs = (wanted > 0 ? wanted : cnn.maps[fused.output].*size) * axis.pool;
    const auto whole = static_cast<std::int64_t>(cnn.maps[fused.input].*size);
    const std::int64_t end = axis.window.place(axis.outputs - 1, axis.window.kernel - 1) + 1;
    read[fused.input] = std::max<std::size_t>(
        read[fused.input], fused.fully_connected ? whole : std::clamp<std::int64_t>(end, 1, whole));
    if (fused.residual) {
      read[*fused.residual] = std::max<std::size_t>(read[*fused.residual], axis.outputs);
    }
  }
}

void check_layer_size(const Cnn& cnn, const CnnLayer& layer) {
  constexpr std::size_t most_terms_summed = std::size_t{1} << 22U;  // keeps sums exact
  constexpr std::size_t most_places = std::size_t{1} << 24U;
  if (cnn.fan_in(layer) > most_terms_summed) {
    refuse("an output sums {} products, past the limit of {}", cnn.fan_in(layer),
           most_terms_summed);
  }
  for (const WindowAxis& axis : {layer.rows, layer.columns}) {
    if (std::max({axis.span(), axis.stride, axis.pad_before, axis.pad_after}) > most_places) {
      refuse("its window, stride or padding is past the limit of {}", most_places);
    }
  }
}

}  // namespace

bool is_fully_connected(const Cnn& cnn, const CnnLayer& layer) {
  const auto covers = [](const WindowAxis& axis, std::size_t inputs, std::size_t outputs) {
    return axis.kernel == inputs && axis.span() == inputs && axis.pad_before == 0 && outputs == 1;
  };
  const MapShape& in = cnn.maps[layer.inputs[0]];
  const MapShape& out = cnn.maps[layer.output];
  return layer.kind == LayerKind::convolution && layer.groups == 1 &&
         covers(layer.rows, in.height, out.height) && covers(layer.columns, in.width, out.width);
}

Setup setup_of(const Design& design) {
  Setup setup{design.dense, design.clock_mhz, design.port,
              design.memory_model == MemoryModel::ideal};
  if (!design.dense.pipelined()) {
    setup.stages.push_back({{design.dense.unroll, kernel_size(design), kernel_size(design)}});
  }
  return setup;
}

Plan plan_passes(const Cnn& cnn, const Design& design) {
  if (cnn.layers.empty()) {
    refuse("the network has no layer for the accelerator to run");
  }
  const Params& params = design.dense;
  Plan plan{setup_of(design), {}, {}};
  std::vector<StageShape>& stages = plan.setup.stages;
  const auto at_layer = [&](std::size_t layer, const auto& action) {
    at_place(fmt::format("layer '{}'", cnn.layers[layer].name), action);
  };

  Fuser fuser(cnn, plan);
  std::size_t with_weights = 0;
  for (std::size_t index = 0; index < cnn.layers.size(); ++index) {
    const CnnLayer& layer = cnn.layers[index];
    at_layer(index, [&] { check_layer_size(cnn, layer); });
    if (fuser.taken(index)) {
      continue;
    }
    if (params.pipelined()) {
      stages.push_back({stage_engine(cnn, layer, with_weights, params, kernel_size(design))});
    }
    with_weights += layer.kind == LayerKind::convolution ? 1 : 0;
    fuser.add_pass(index, stages.back().engine);
  }
  trim_axis(cnn, plan, &Pass::rows, &MapShape::height);
  trim_axis(cnn, plan, &Pass::columns, &MapShape::width);
  for (std::size_t index = 0; index < plan.passes.size(); ++index) {
    at_layer(plan.layers[index].first,
             [&] { choose_tiles(plan.passes[index], plan.engine_of(index), params); });
  }
  return plan;
}

}  // namespace esesim::dense
