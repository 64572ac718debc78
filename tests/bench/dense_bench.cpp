#include "bench/bench.hpp"
#include "compile/prune.hpp"
#include "graph/operators.hpp"
#include "support/json.hpp"
#include "support/stopwatch.hpp"
#include "workload/workload.hpp"

namespace esesim::bench {
namespace {

/// One output of the textbook's loop nest, in float32.
float plain_output(const SlidingWindow& layer, const float* input, const float* weight,
                   std::size_t row, std::size_t column) {
  const MapShape& in = layer.input;
  float sum = 0;
  for (std::size_t map = 0; map < in.channels / layer.groups; ++map) {
    for (std::size_t ky = 0; ky < layer.rows.kernel; ++ky) {
      const std::size_t y = row * layer.rows.stride + ky - layer.rows.pad_before;
      for (std::size_t kx = 0; kx < layer.columns.kernel; ++kx, ++weight) {
        const std::size_t x = column * layer.columns.stride + kx - layer.columns.pad_before;
        if (y < in.height && x < in.width) {
          sum += *weight * input[(map * in.height + y) * in.width + x];
        }
      }
    }
  }
  return sum;
}

void plain_convolution(const Node& node, const float* weights, const float* input,
                       std::span<double> sums) {
  const SlidingWindow& layer = node.window;
  const std::size_t width = layer.columns.outputs;
  const std::size_t pixels = layer.rows.outputs * width;
  const std::size_t maps = sums.size() / pixels;
  for (std::size_t map = 0; map < maps; ++map) {
    const float* group = input + map / (maps / layer.groups) * (layer.input.size() / layer.groups);
    for (std::size_t pixel = 0; pixel < pixels; ++pixel) {
      sums[map * pixels + pixel] =
          plain_output(layer, group, weights + map * layer.fan_in(), pixel / width, pixel % width);
    }
  }
}

void vector_convolution(const Node& node, const float* weights, const float* input,
                        std::span<double> sums) {
  slide_window(node, weights, {}, input, sums);
}

/// CPU seconds for the arithmetic of AlexNet's five layers, with no timing.
double alexnet_seconds(decltype(plain_convolution)& convolution) {
  const Graph cnn = load_workload("alexnet-conv", 1).network;
  double seconds = 0;
  for (const Node& node : cnn.nodes) {
    if (!node.has_weights()) {
      continue;
    }
    const auto weights = dense_weights(cnn, node, 1);
    const std::vector<float> input(node.input(0).size, 1);
    std::vector<double> sums(node.result.size);
    const Stopwatch stopwatch;
    convolution(node, weights->values().data(), input.data(), sums);
    seconds += stopwatch.seconds();
  }
  return seconds;
}

double macs_a_second(const Json& report) {
  return report["pe_cycles"]["mac"].get<double>() / report["host"]["simulate_s"].get<double>();
}

}  // namespace

void dense_section() {
  const double plain_s = fastest_of_three([] { return alexnet_seconds(plain_convolution); });
  const double vector_s = fastest_of_three([] { return alexnet_seconds(vector_convolution); });
  const Json alexnet = quickest_run({"zhang-fpga15"});
  const double simulate_s = alexnet["host"]["simulate_s"];
  const Timed command = time_command({"run", "zhang-fpga15"});
  print_row("AlexNet's five layers, a plain convolution loop", plain_s, "s");
  print_row("the same, blocked and vectorised", vector_s, "s");
  print_row("zhang-fpga15, with values and DDR3", simulate_s, "s");
  print_row("zhang-fpga15 against the plain loop", simulate_s / plain_s, "times as long");
  print_row("zhang-fpga15 against the vectorised loop", simulate_s / vector_s, "times as long",
            "at most 4");
  print_row("zhang-fpga15, the whole command", command.wall_s, "s", "about 2 or less");
  print_row("zhang-fpga15, memory", command.peak_mb, "MB", "under 200");
  print_row("zhang-fpga15", macs_a_second(alexnet) / 1e6, "M MACs a second", "300 or more");
  for (const std::string design : {"mobilenetv2-zedboard", "nn-x", "pipeline-zc706"}) {
    print_row(design, macs_a_second(quickest_run({design})) / 1e6, "M MACs a second");
  }
}

}  // namespace esesim::bench
