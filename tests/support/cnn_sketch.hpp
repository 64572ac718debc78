#pragma once

#include "workload/readers.hpp"

namespace esesim::test {

/// A layer of a `CnnSketch`. Its inputs and its output are indices of maps.
struct SketchedLayer {
  std::string name;
  Op op = Op::convolution;
  std::vector<std::size_t> inputs = {};
  std::size_t output = 0;
  WindowAxis rows = {};
  WindowAxis columns = {};
  std::size_t groups = 1;
  bool count_padding = false;
  std::vector<float> weights = {};
  std::vector<float> bias = {};
  Function function = {};
};

/// A CNN that a test draws, and can evaluate by its own plain loops. Map 0 is the input.
struct CnnSketch {
  std::vector<MapShape> maps;
  std::vector<SketchedLayer> layers;
  std::vector<std::size_t> outputs;  ///< each is named by its number

  [[nodiscard]] std::size_t fan_in(const SketchedLayer& layer) const {
    return maps[layer.inputs[0]].channels / layer.groups * layer.rows.kernel * layer.columns.kernel;
  }
  [[nodiscard]] Shape shape(std::size_t map) const {
    return {maps[map].channels, maps[map].height, maps[map].width};
  }

  [[nodiscard]] Workload workload() const {
    WorkloadBuilder builder;
    Graph& graph = builder.graph;
    graph.of_maps = true;
    std::vector<View> views = {builder.add_input({"input", maps[0]}, shape(0))};
    for (const SketchedLayer& layer : layers) {
      Node node{.op = layer.op, .function = layer.function, .affine = {.shift = layer.bias}};
      for (const std::size_t map : layer.inputs) {
        node.inputs.emplace_back(views[map]);
      }
      const MapShape& output = maps[layer.output];
      if (node.has_window()) {
        node.window = {maps[layer.inputs[0]], layer.rows, layer.columns, layer.groups,
                       layer.count_padding};
        node.window.rows.outputs = output.height;
        node.window.columns.outputs = output.width;
      }
      if (node.has_weights()) {
        node.matrix =
            graph.add_matrix({layer.name, output.channels, fan_in(layer),
                              std::make_shared<SparseMatrix>(layer.weights, fan_in(layer))});
      }
      views.push_back(graph.add(std::move(node), {layer.name}));
    }
    for (const std::size_t map : outputs) {
      builder.add_output(std::to_string(map), views[map], shape(map));
    }
    return builder.finish();
  }
};

}  // namespace esesim::test
