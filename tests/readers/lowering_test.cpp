#include "workload/lowering/lowering.hpp"

#include <cmath>
#include <numeric>

#include "compile/float_reference.hpp"
#include "support/catch.hpp"
#include "support/npy.hpp"
#include "support/sandbox.hpp"
#include "workload/images.hpp"
#include "workload/lowering/filter_matrix.hpp"
#include "workload/random.hpp"

namespace esesim::test {
namespace {

using LayerKind = CnnLayer::Kind;

/// One value of a convolution or a pooling, straight from the definition.
float window_value(const Cnn& cnn, const CnnLayer& layer, const std::vector<float>& input,
                   std::size_t map, std::size_t y, std::size_t x) {
  const MapShape& in = cnn.maps[layer.inputs[0]];
  const bool filters = layer.kind == LayerKind::convolution;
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
        sum += filters ? value * (*layer.weights)[weight] : value;
        largest = std::max(largest, value);
      }
    }
  }
  if (layer.kind == LayerKind::max_pool) {
    return largest;
  }
  return filters ? sum : sum / counted;
}

std::vector<std::vector<float>> evaluate_maps(const Cnn& cnn, std::span<const float> image) {
  std::vector<std::vector<float>> maps = {{image.begin(), image.end()}};
  for (const CnnLayer& layer : cnn.layers) {
    const MapShape& out = cnn.maps[layer.output];
    std::vector<float> values(out.size());
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (layer.kind == LayerKind::add || layer.kind == LayerKind::activate) {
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

/// Returns the number of outputs. Pooling windows all touch the map; any may hang over its end.
std::size_t draw_window(Random& random, WindowAxis& window, std::size_t size, bool pools) {
  window = {1 + random.below(5), 1 + random.below(3),
            1 + random.below(std::min<std::size_t>(size, 2))};
  window.pad_before = random.below(window.span() + (pools ? 0 : 2));
  window.pad_after = random.below(3);
  const std::size_t most = (window.pad_before + size - 1) / window.stride + (pools ? 1 : 2);
  return most - random.below(std::min<std::size_t>(most, 3));
}

Cnn draw_cnn(unsigned seed) {
  Random random(seed, "cnn");
  Cnn cnn;
  cnn.append_map({1 + random.below(4), 1 + random.below(7), 1 + random.below(7)});
  for (int count = 0; count < 4; ++count) {
    const std::size_t input = random.below(cnn.maps.size());
    MapShape shape = cnn.maps[input];
    CnnLayer layer{
        "layer" + std::to_string(count), static_cast<LayerKind>(random.below(7) % 5), {input}};
    layer.function = random.below(3) == 0 ? Function::relu() : Function::identity();
    if (layer.kind == LayerKind::add) {
      layer.inputs.push_back(std::ranges::find(cnn.maps, shape) - cnn.maps.begin());
    } else if (layer.kind != LayerKind::activate) {
      const bool pools = layer.kind != LayerKind::convolution;
      shape.height = draw_window(random, layer.rows, shape.height, pools);
      shape.width = draw_window(random, layer.columns, shape.width, pools);
      layer.count_padding = layer.kind == LayerKind::average_pool && random.below(2) == 0;
    }
    if (layer.kind == LayerKind::convolution) {
      layer.groups = std::gcd<std::size_t>(shape.channels, 1 + random.below(4));
      shape.channels = layer.groups * (1 + random.below(3));
      layer.bias.resize(random.below(2) * shape.channels);
      std::ranges::generate(layer.bias, [&] { return random.signed_unit(); });
    }
    cnn.append_layer(layer, shape);
    if (layer.kind == LayerKind::convolution) {
      cnn.layers.back().weights = weights_of(cnn, cnn.layers.back(), seed);
    }
  }
  for (std::size_t map = 0; map < cnn.maps.size(); ++map) {
    const MapShape& shape = cnn.maps[map];
    cnn.outputs.push_back({std::to_string(map), map, {shape.channels, shape.height, shape.width}});
  }
  cnn.inputs = {cnn.outputs[0]};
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
    const Cnn cnn = draw_cnn(seed);
    Workload workload;
    workload.cnn = cnn;
    lower_to_products(workload, seed);
    const Network& network = workload.network;
    Array input{cnn.inputs[0].shape, synthesise_images(cnn, 2, seed).maps[0]};
    input.shape.insert(input.shape.begin(), 2);
    const Stimulus stimulus = workload.interface->accept(network, {{"", input}}, std::nullopt);
    const Arrays outputs =
        workload.interface->present(network, stimulus, run_float(network, stimulus).outputs);

    const auto first = evaluate_maps(cnn, std::span(input.values).first(cnn.maps[0].size()));
    const auto second = evaluate_maps(cnn, std::span(input.values).last(cnn.maps[0].size()));
    for (const CnnPort& port : cnn.outputs) {
      Array expected{port.shape, first[port.map]};
      expected.shape.insert(expected.shape.begin(), 2);
      expected.values.insert(expected.values.end(), second[port.map].begin(),
                             second[port.map].end());
      REQUIRE(largest_difference(outputs.at(port.name), expected) < 1e-5F);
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
  const Cnn cnn = loaded_from("net.csv", "Layer,M,N,K,Sparsity\na,3,5,14,3:4\n").cnn.value();
  const Matrix matrix = filter_matrix(cnn, cnn.layers[0], 1);
  CHECK(matrix.synthetic());
  for (std::size_t row = 0; row < 5; ++row) {
    std::vector<int> kept(4);
    for (const std::uint32_t column : matrix.weights->row_columns(row)) {
      ++kept[column / 4];
    }
    CHECK(kept == std::vector{3, 3, 3, 2});
  }
}

TEST_CASE("ports reorder channels-last arrays and apply a softmax") {
  Cnn cnn;
  cnn.append_map({2, 1, 3});
  cnn.inputs = cnn.outputs = {{.name = "x", .shape = {3, 2}, .order = {0, 3, 1, 4, 2, 5}}};
  const Array array{{2, 3, 2}, {1, 4, 2, 5, 3, 6, 0, 0, 0, 0, 0, 0}};
  const Images images = accept_images(cnn, {{"", array}}, std::nullopt);
  CHECK(images.maps[0] == std::vector<float>{1, 2, 3, 4, 5, 6, 0, 0, 0, 0, 0, 0});
  CHECK(largest_difference(present_images(cnn, images).at("x"), array) == 0);
  CHECK(accept_images(cnn, {{"", array}}, 1).maps[0].size() == 6);
  cnn.outputs[0].softmax = true;
  CHECK(present_images(cnn, images).at("x").values[6] == Approx(1.0 / 6));
  cnn.outputs[0].logarithm = true;
  CHECK(present_images(cnn, images).at("x").values[6] == Approx(-std::log(6)));
  cnn.input_density = 0.5;
  CHECK(std::ranges::count(synthesise_images(cnn, 4, 1).maps[0], 0.0F) == 12);
}

TEST_CASE("FC layers become a CNN for the dense engines, and recurrent ones are refused") {
  Workload chain = loaded_from("net.yaml", R"(
layers:
  - {type: fc, name: a, inputs: 5, outputs: 4, activation: relu}
  - {type: fc, name: b, outputs: 3, bias: false}
)");
  lower_to_cnn(chain);
  const Cnn cnn = chain.cnn.value();
  CHECK(cnn.maps == std::vector<MapShape>{{5}, {4}, {3}});
  CHECK(cnn.layers[0].bias == chain.network.constants[0].values);
  CHECK(cnn.layers[0].function == Function::relu());
  CHECK(cnn.layers[1].bias.empty());
  CHECK(cnn.outputs[0].map == 2);

  Workload matrix =
      loaded_from("a.mtx", "%%MatrixMarket matrix coordinate real general\n2 2 1\n2 1 7");
  lower_to_cnn(matrix);
  CHECK(*matrix.cnn.value().layers[0].weights == std::vector<float>{0, 0, 7, 0});

  Workload recurrent = load_workload("ese-lstm1", 1);
  CHECK_THROWS_WITH(
      lower_to_cnn(recurrent),
      "a dense engine cannot run the lstm layer lstm: it runs CNNs and chains of FC layers");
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
