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

/// The pass for one layer alone, before it is cut into tiles.
Pass pass_of(const Graph& cnn, const Node& layer, const EngineShape& engine) {
  MapShape in = cnn.tensor_of(layer.input(0)).shape;
  const MapShape& out = cnn.tensor_of(layer.result).shape;
  WindowAxis rows = layer.window.rows;
  WindowAxis columns = layer.window.columns;
  if (layer.fully_connected()) {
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
    const std::size_t groups = layer.window.groups;
    const bool depthwise = groups > 1 && groups == in.channels && groups == out.channels;
    pass.kind = depthwise ? Pass::Kind::depthwise : Pass::Kind::convolution;
    pass.groups = depthwise ? 1 : groups;
    pass.streams = engine.convolver();
  }
  return pass;
}

/// Windows that neither overlap nor leave the map can be pooled tile by tile.
bool pools_in_place(const WindowAxis& axis, std::size_t inputs) {
  return (axis.stride == axis.kernel || axis.outputs == 1) && axis.span() == axis.kernel &&
         axis.pad_before == 0 && axis.outputs * axis.kernel <= inputs;
}

class Fuser {
 public:
  Fuser(const Graph& cnn, Plan& plan)
      : cnn_(cnn), plan_(plan), readers_(cnn.nodes.size()), done_(cnn.nodes.size()) {
    for (std::size_t index = 0; index < cnn.nodes.size(); ++index) {
      const Node& node = cnn.nodes[index];
      for (std::size_t input = 0; input < node.inputs.size(); ++input) {
        readers_[node.input(input).tensor].push_back(index);
      }
      done_[index] = node.transfers();
    }
  }

  void run(const EngineChoice& engine_for) {
    for (std::size_t index = 0; index < done_.size(); ++index) {
      if (!done_[index]) {
        add_pass(index, engine_for(cnn_.nodes[index]));
      }
    }
  }

 private:
  void add_pass(std::size_t first, const EngineShape& engine) {
    const Node& layer = cnn_.nodes[first];
    Pass pass = pass_of(cnn_, layer, engine);
    PassLayers fused{.first = first,
                     .input = layer.input(0).tensor,
                     .output = first,
                     .fully_connected = layer.fully_connected()};
    done_[first] = true;
    if (layer.op == Op::sum) {
      fused.add = first;
      fused.residual = layer.input(1).tensor;
    } else if (const Node* sum = only_reader(first); sum != nullptr && sum->op == Op::sum) {
      fuse_add(*sum, fused);
    }
    if (fused.residual) {
      pass.residual = view_of(cnn_.tensors[*fused.residual].shape);
    }
    const Node* next = only_reader(fused.output);
    if (next != nullptr && next->pools() && pass.kind != Pass::Kind::bypass) {
      fuse_pool(*next, fused, pass, engine);
    }
    plan_.passes.push_back(pass);
    plan_.layers.push_back(fused);
  }

  [[nodiscard]] const Node* only_reader(std::size_t map) const {
    return readers_[map].size() == 1 ? &cnn_.nodes[readers_[map][0]] : nullptr;
  }

  /// An addition can join the pass if its other term has been computed by then.
  void fuse_add(const Node& sum, PassLayers& fused) {
    const std::size_t other = sum.input(sum.input(0).tensor == fused.output ? 1 : 0).tensor;
    if (done_[other]) {
      fused.residual = other;
      fused.add = fused.output = sum.result.tensor;
      done_[fused.output] = true;
    }
  }

  /// A pooling can join the pass if it works tile by tile, and such a tile fits the buffers.
  void fuse_pool(const Node& pool, PassLayers& fused, Pass& pass, const EngineShape& engine) {
    Pass pooled = pass;
    pooled.pooling = pooling_of(pool);
    pooled.output = view_of(cnn_.tensor_of(pool.result).shape);
    pooled.rows.pool = pool.window.rows.kernel;
    pooled.columns.pool = pool.window.columns.kernel;
    if (pools_in_place(pool.window.rows, pass.output.height) &&
        pools_in_place(pool.window.columns, pass.output.width) &&
        can_tile(pooled, engine, plan_.setup.params)) {
      pass = pooled;
      fused.pool = fused.output = pool.result.tensor;
      done_[fused.output] = true;
    }
  }

  // Node i of a CNN writes map i, so one index serves for both.
  const Graph& cnn_;
  Plan& plan_;
  std::vector<std::vector<std::size_t>> readers_;  ///< the nodes that read each map
  std::vector<bool> done_;  ///< whether each node is in a pass, or needs none
};

}  // namespace

void fuse_layers(const Graph& cnn, const EngineChoice& engine_for, Plan& plan) {
  Fuser(cnn, plan).run(engine_for);
}

}  // namespace esesim::dense
