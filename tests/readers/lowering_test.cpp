#include "engines/sparse/compile/lowering.hpp"

#include <cmath>
#include <numeric>

#include "compile/float_reference.hpp"
#include "graph/random.hpp"
#include "support/catch.hpp"
#include "support/cnn_sketch.hpp"
#include "support/numpy.hpp"
#include "support/sandbox.hpp"
#include "support/workloads.hpp"

namespace esesim::test {
namespace {

/// One value of a convolution or a pooling, straight from the definition.
float window_value(const CnnSketch& cnn, const SketchedLayer& layer,
                   const std::vector<float>& input, std::size_t map, std::size_t y, std::size_t x) {
  const MapShape& in = cnn.maps[layer.inputs[0]];
  const bool filters = layer.op == Op::convolution;
  const std::size_t depth = filters ? in.channels / layer.groups : 1;
  const std::size_t first =
      filters ? map / (cnn.maps[layer.output].channels / layer.groups) * depth : map;
  float sum = layer.bias.empty() ? 0 : layer.bias[map];
  float largest = -1e30F;
  float counted = 0;
  std::size_t weight = map * cnn.fan_in(layer);
  for (std::size_t channel = first; channel < first + depth; ++channel) {
    for (std::size_t tap = 0; tap < layer.rows.kernel * layer.columns.kernel; ++tap, ++weight) {
      const std::size_t row =
          y * layer.rows.stride + tap / layer.columns.kernel * layer.rows.dilation;
      const std::size_t column =
          x * layer.columns.stride + tap % layer.columns.kernel * layer.columns.dilation;
      const std::size_t r = row - layer.rows.pad_before;  // wraps to a huge number in the padding
      const std::size_t c = column - layer.columns.pad_before;
      const bool inside = r < in.height && c < in.width;
      const bool declared = row < layer.rows.pad_before + in.height + layer.rows.pad_after &&
                            column < layer.columns.pad_before + in.width + layer.columns.pad_after;
      counted += (layer.count_padding ? declared : inside) ? 1 : 0;
      if (inside) {
        const float value = input[(channel * in.height + r) * in.width + c];
        sum += filters ? value * layer.weights[weight] : value;
        largest = std::max(largest, value);
      }
    }
  }
  if (layer.op == Op::max_pool) {
    return largest;
  }
  return filters ? sum : sum / counted;
}

std::vector<std::vector<float>> evaluate_maps(const CnnSketch& cnn, std::span<const float> image) {
  std::vector<std::vector<float>> maps = {{image.begin(), image.end()}};
  for (const SketchedLayer& layer : cnn.layers) {
    const MapShape& out = cnn.maps[layer.output];
    std::vector<float> values(out.size());
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (layer.op == Op::sum || layer.op == Op::activate) {
        for (const std::size_t input : layer.inputs) {
          values[i] += maps[input][i];
        }
      } else {
        values[i] = window_value(cnn, layer, maps[layer.inputs[0]], i / out.width / out.height,
                                 i / out.width % out.height, i % out.width);
      }
      values[i] = std::clamp(values[i], layer.function.alpha, layer.function.beta);
    }
    maps.push_back(values);
  }
  return maps;
}

/// Draws one axis of a window, and returns its number of outputs. Pooling windows all touch the
/// map; any window may hang over its end.
std::size_t draw_window(Random& random, WindowAxis& window, std::size_t size, bool pools) {
  window = {1 + random.below(5), 1 + random.below(3),
            1 + random.below(std::min<std::size_t>(size, 2))};
  window.pad_before = random.below(window.span() + (pools ? 0 : 2));
  window.pad_after = random.below(3);
  const std::size_t most = (window.pad_before + size - 1) / window.stride + (pools ? 1 : 2);
  return most - random.below(std::min<std::size_t>(most, 3));
}

CnnSketch draw_cnn(unsigned seed) {
  Random random(seed, "cnn");
  const std::array ops = {Op::convolution, Op::max_pool, Op::average_pool, Op::sum, Op::activate};
  CnnSketch cnn;
  cnn.maps.push_back({1 + random.below(4), 1 + random.below(7), 1 + random.below(7)});
  for (int count = 0; count < 4; ++count) {
    const std::size_t input = random.below(cnn.maps.size());
    MapShape shape = cnn.maps[input];
    SketchedLayer layer{
        "layer" + std::to_string(count), ops.at(random.below(7) % 5), {input}, cnn.maps.size()};
    layer.function = random.below(3) == 0 ? Function::relu() : Function::identity();
    if (layer.op == Op::sum) {
      layer.inputs.push_back(std::ranges::find(cnn.maps, shape) - cnn.maps.begin());
    } else if (layer.op != Op::activate) {
      const bool pools = layer.op != Op::convolution;
      shape.height = draw_window(random, layer.rows, shape.height, pools);
      shape.width = draw_window(random, layer.columns, shape.width, pools);
      layer.count_padding = layer.op == Op::average_pool && random.below(2) == 0;
    }
    if (layer.op == Op::convolution) {
      layer.groups = std::gcd<std::size_t>(shape.channels, 1 + random.below(4));
      shape.channels = layer.groups * (1 + random.below(3));
      layer.bias.resize(random.below(2) * shape.channels);
      std::ranges::generate(layer.bias, [&] { return random.signed_unit(); });
      layer.weights.resize(shape.channels * cnn.fan_in(layer));
      const float scale = 1 / std::sqrt(static_cast<float>(cnn.fan_in(layer)));
      std::ranges::generate(layer.weights, [&] { return scale * random.signed_unit(0.25F); });
    }
    cnn.outputs.push_back(layer.output);
    cnn.maps.push_back(shape);
    cnn.layers.push_back(layer);
  }
  return cnn;
}

Workload loaded_from(const std::string& name, const std::string& text) {
  const Sandbox box;
  box.write(name, text);
  return load_workload(box.path(name), 1);
}

}  // namespace

TEST_CASE("a lowered CNN computes what its layers define") {
  for (unsigned seed = 0; seed < 300; ++seed) {
    INFO("seed " << seed);
    const CnnSketch cnn = draw_cnn(seed);
    const Workload workload = cnn.workload();
    Random random(seed, "images");
    Array input{cnn.shape(0), std::vector<float>(2 * cnn.maps[0].size())};
    input.shape.insert(input.shape.begin(), 2);
    std::ranges::generate(input.values, [&] { return random.signed_unit(); });
    const Arrays outputs = run_in_float(
        workload, workload.interface->accept(workload.network, {{"", input}}, std::nullopt));

    const auto first = evaluate_maps(cnn, std::span(input.values).first(cnn.maps[0].size()));
    const auto second = evaluate_maps(cnn, std::span(input.values).last(cnn.maps[0].size()));
    for (const std::size_t map : cnn.outputs) {
      Array expected{cnn.shape(map), first[map]};
      expected.shape.insert(expected.shape.begin(), 2);
      expected.values.insert(expected.values.end(), second[map].begin(), second[map].end());
      REQUIRE(largest_difference(outputs.at(std::to_string(map)), expected) < 1e-5F);
    }
  }
}

TEST_CASE("a maximum at a padded edge ignores the padding, in hardware") {
  const Sandbox box;
  box.write("net.yaml",
            "{input: [1, 2, 2], layers: [{type: max_pool, kernel: 2, stride: 1, padding: 1}]}");
  box.write_arrays("x.npy", {{"", {{2, 2}, {-1, -2, -3, -4}}}});
  for (const std::string design : {"ese", "eie"}) {
    box.report("run " + design + " -w net.yaml --input x.npy --output y.npy");
    CHECK(largest_difference(box.read_array("y.npy"),
                             {{1, 3, 3}, {-1, -1, -2, -1, -1, -2, -3, -3, -4}}) == 0);
  }
  box.check_refused("run -w net.yaml --steps 2", {"--input"});
  box.write_arrays("x.npy", {{"", {{2, 2, 1}, {-1, -2, -3, -4}}}});
  box.check_refused("run -w net.yaml --input x.npy", {"[2, 2, 1]", "[1, 2, 2] (channels first)"});
}

TEST_CASE("a CNN too large for an image on every channel is refused with the remedy") {
  const Sandbox box;
  box.write("net.yaml", "{input: [64, 512, 512], layers: [{type: max_pool, kernel: 2}]}");
  box.check_refused("run -w net.yaml", {"past the limit", "fewer channels"});
}

TEST_CASE("density is a share of a convolution's own weights, whatever its groups") {
  const Sandbox box;
  box.write("net.yaml", R"(
input: [8, 5, 5]
layers:
  - {type: conv, outputs: 8, kernel: 3, padding: same, density: 0.5}
  - {type: conv, outputs: 8, kernel: 3, padding: same, groups: 2, density: 0.5}
  - {type: conv, groups: depthwise, kernel: 3, padding: same}
)");
  const auto nonzeros = [](const Json& rows) {
    return Json{rows[0]["nonzeros"], rows[1]["nonzeros"], rows[2]["nonzeros"]};
  };
  const Json report = box.report("run -w net.yaml");
  CHECK(nonzeros(report["ops"]) == Json{288, 144, 72});
  CHECK(nonzeros(box.report("inspect net.yaml")["layers"]) == Json{288, 144, 72});
  CHECK(report["layers"][2]["macs"] == 32 * 25 * 72);
  CHECK(nonzeros(box.report("run -w net.yaml --set prune.density=0.25")["ops"]) ==
        Json{144, 72, 18});
}

TEST_CASE("N:M sparsity keeps N of every M weights along a filter") {
  const Graph cnn = loaded_from("net.csv", "Layer,M,N,K,Sparsity\na,3,5,14,3:4\n").network;
  const Matrix matrix = filter_matrix(cnn, cnn.nodes[1], 1);
  CHECK(matrix.synthetic());
  for (std::size_t row = 0; row < 5; ++row) {
    std::vector<int> kept(4);
    for (const std::uint32_t column : matrix.weights->row_columns(row)) {
      ++kept[column / 4];
    }
    CHECK(kept == std::vector{3, 3, 3, 2});
  }
}

TEST_CASE("the host reorders channels-last images and applies a softmax") {
  const CnnSketch copy{{{2, 1, 3}, {2, 1, 3}}, {{"copy", Op::activate, {0}, 1}}, {1}};
  Workload workload = copy.workload();
  Graph& graph = workload.network;
  graph.sequences[0].order = graph.sequences[1].order = {0, 2, 4, 1, 3, 5};
  Interface interface = workload.interface->for_images(step_role);
  interface.inputs[0].layout.shape = interface.outputs[0].layout.shape = {1, 3, 2};
  const Array array{{2, 3, 2}, {1, 4, 2, 5, 3, 6, 0, 0, 0, 0, 0, 0}};
  const Stimulus images = interface.accept(graph, {{"", array}}, std::nullopt);
  CHECK(images.inputs[0] == std::vector<float>{1, 2, 3, 4, 5, 6, 0, 0, 0, 0, 0, 0});
  const auto presented = [&] {
    return interface.present(graph, images, {{}, images.inputs[0]})["1"];
  };
  CHECK(largest_difference(presented(), array) == 0);
  CHECK(interface.accept(graph, {{"", array}}, 1).inputs[0].size() == 6);
  for (const bool logarithm : {false, true}) {
    interface.outputs[0].softmax =
        std::make_shared<HostSoftmax>(HostSoftmax{"softmax", {{6}}, 0, 1, logarithm});
    CHECK(presented().values[6] == Approx(logarithm ? -std::log(6) : 1.0 / 6));
  }
  interface.density = 0.5;
  CHECK(std::ranges::count(interface.synthesise(graph, 1, 4, 1).inputs[0], 0.0F) == 12);
}

TEST_CASE("FC layers become a CNN for the dense engines, and recurrent ones are refused") {
  const Workload chain = loaded_from("net.yaml", R"(
layers:
  - {type: fc, name: a, inputs: 5, outputs: 4, activation: relu}
  - {type: fc, name: b, outputs: 3, bias: false}
)");
  const Graph cnn = as_maps(chain.network);
  REQUIRE(cnn.nodes.size() == 4);
  CHECK(cnn.tensors[1].shape == MapShape{4});
  CHECK(cnn.nodes[1].op == Op::convolution);
  CHECK(cnn.nodes[1].affine.shift == chain.network.nodes[1].affine.shift);
  CHECK(cnn.nodes[1].function == Function::relu());
  CHECK(cnn.nodes[2].affine.shift.empty());
  CHECK(cnn.tensors_of_sequences() == std::vector<std::size_t>{0, 2});

  const Workload matrix =
      loaded_from("a.mtx", "%%MatrixMarket matrix coordinate real general\n2 2 1\n2 1 7");
  CHECK(std::ranges::equal(with_zeros(as_maps(matrix.network).matrices[0].weights)->values(),
                           std::array{0, 0, 7, 0}));

  CHECK_THROWS_WITH(
      as_maps(load_workload("ese-lstm1", 1).network),
      "this engine runs CNNs and chains of FC layers, and so cannot run the lstm layer lstm");
}

TEST_CASE("mnist reads its 8 on the sparse engine") {
  const auto data = outside_data();
  if (!data) {
    return;
  }
  const Sandbox box;
  const Path folder = *data / "mnist";
  const Json report = box.report("run -w " + shell_word(folder / "mnist.onnx") + " --input " +
                                 shell_word(folder / "input.npy") + " --output y.npy");
  const Array expected = read_npy(folder / "expected.npy");
  const Array scores = box.read_array("y.npy");
  CHECK(report["check"]["bit_exact"] == true);
  CHECK(std::ranges::max_element(scores.values) - scores.values.begin() == 8);
  CHECK(largest_difference(scores, expected) < 0.01F * std::ranges::max(expected.values));
}

}  // namespace esesim::test
