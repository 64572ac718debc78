#include "bench/bench.hpp"
#include "compile/dense/convolve.hpp"
#include "support/json.hpp"
#include "support/stopwatch.hpp"
#include "workload/images.hpp"
#include "workload/workload.hpp"

namespace esesim::bench {
namespace {

/// One output of the textbook's loop nest, in float32.
float plain_output(const CnnLayer& layer, const MapShape& in, const float* input,
                   const float* weight, std::size_t row, std::size_t column) {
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

void plain_convolution(const Cnn& cnn, const CnnLayer& layer, const float* input, double* sums) {
  const MapShape& in = cnn.maps[layer.inputs[0]];
  const MapShape& out = cnn.maps[layer.output];
  for (std::size_t map = 0; map < out.channels; ++map) {
    const float* group = input + map / (out.channels / layer.groups) * (in.size() / layer.groups);
    for (std::size_t pixel = 0; pixel < out.height * out.width; ++pixel) {
      *sums++ = plain_output(layer, in, group, &(*layer.weights)[map * cnn.fan_in(layer)],
                             pixel / out.width, pixel % out.width);
    }
  }
}

void vector_convolution(const Cnn& cnn, const CnnLayer& layer, const float* input, double* sums) {
  dense::convolve(cnn, layer, input, false, sums);
}

/// CPU seconds for the arithmetic of AlexNet's five layers, with no timing.
double alexnet_seconds(decltype(plain_convolution)& convolution) {
  const Cnn cnn = load_workload("alexnet-conv", 1).cnn.value_or(Cnn());
  double seconds = 0;
  for (CnnLayer layer : cnn.layers) {
    layer.weights = weights_of(cnn, layer, 1);
    const std::vector<float> input(cnn.maps[layer.inputs[0]].size(), 1);
    std::vector<double> sums(cnn.maps[layer.output].size());
    const Stopwatch stopwatch;
    convolution(cnn, layer, input.data(), sums.data());
    seconds += stopwatch.seconds();
  }
  return seconds;
}

double macs_a_second(const Json& report) {
  return report["pe_cycles"]["mac"].get<double>() / report["host"]["simulate_s"].get<double>();
}

}  // namespace

void dense_section() {
  const double plain_s = least([] { return alexnet_seconds(plain_convolution); });
  const double vector_s = least([] { return alexnet_seconds(vector_convolution); });
  const Json alexnet = quickest_run({"zhang-fpga15"});
  const double simulate_s = alexnet["host"]["simulate_s"];
  const Timed command = time_command({"run", "zhang-fpga15"});
  print_row("AlexNet's five layers, a plain convolution loop", plain_s, "s");
  print_row("the same, blocked and vectorised", vector_s, "s");
  print_row("zhang-fpga15, with values and DDR3", simulate_s, "s");
  print_row("zhang-fpga15 against the plain loop", simulate_s / plain_s, "times as long");
  print_row("zhang-fpga15 against the vectorised loop", simulate_s / vector_s, "times as long",
            "toward 7");
  print_row("zhang-fpga15, the whole command", command.wall_s, "s", "about 2 or less");
  print_row("zhang-fpga15, memory", command.peak_mb, "MB", "under 200");
  print_row("zhang-fpga15", macs_a_second(alexnet) / 1e6, "M MACs a second", "300 or more");
  for (const std::string design : {"mobilenetv2-zedboard", "nn-x", "pipeline-zc706"}) {
    print_row(design, macs_a_second(quickest_run({design})) / 1e6, "M MACs a second");
  }
}

}  // namespace esesim::bench
