#include "dense/random_cnn.hpp"

#include <cmath>

namespace esesim::test {
namespace {

WindowAxis random_axis(Random& random, std::size_t inputs) {
  for (;;) {
    const WindowAxis axis{1 + random.below(5), 1 + random.below(5) / 2, 1 + random.below(5) / 3,
                          random.below(3), random.below(3)};
    if (axis.span() <= inputs + axis.pad_before + axis.pad_after) {
      return axis;
    }
  }
}

std::size_t outputs_of(const WindowAxis& axis, std::size_t inputs) {
  return (inputs + axis.pad_before + axis.pad_after - axis.span()) / axis.stride + 1;
}

void choose_windows(Random& random, const MapShape& in, SketchedLayer& layer) {
  const unsigned form = random.below(8);
  const bool pools = layer.op != Op::convolution;
  if (form == 0) {
    layer.rows = {in.height};
    layer.columns = {in.width};
  } else if (form < 5 && pools) {
    const std::size_t rows = std::min<std::size_t>(in.height, 1 + random.below(3));
    const std::size_t columns = std::min<std::size_t>(in.width, 1 + random.below(3));
    layer.rows = {rows, rows};
    layer.columns = {columns, columns};
  } else if (form < 4) {
    layer.rows = layer.columns = {3, 1, 1, 1, 1};
  } else {
    layer.rows = random_axis(random, in.height);
    layer.columns = random_axis(random, in.width);
  }
}

void add_weights(Random& random, const CnnSketch& cnn, SketchedLayer& layer) {
  std::vector<float> weights(cnn.maps[layer.output].channels * cnn.fan_in(layer));
  const float scale = 2 / std::sqrt(static_cast<float>(cnn.fan_in(layer)));
  std::ranges::generate(weights, [&] { return scale * random.signed_unit(); });
  layer.weights = weights;
  layer.bias.resize(random.below(4) == 0 ? 0 : cnn.maps[layer.output].channels);
  std::ranges::generate(layer.bias, [&] { return random.signed_unit(); });
}

void add_random_layer(Random& random, CnnSketch& cnn) {
  const std::array kinds = {Op::convolution, Op::convolution, Op::convolution,
                            Op::convolution, Op::max_pool,    Op::average_pool,
                            Op::sum,         Op::sum,         Op::activate};
  const std::array functions = {
      Function::identity(), Function::identity(),
      Function::relu(),     Function::clip(-1, 2),
      Function::tanh(),     Function{Function::named("leaky_relu").row, 0.1F}};
  const std::size_t source =
      random.below(5) == 0 ? random.below(cnn.maps.size()) : cnn.maps.size() - 1;
  const MapShape in = cnn.maps[source];
  SketchedLayer layer{"layer" + std::to_string(cnn.layers.size()),
                      kinds.at(random.below(kinds.size())),
                      {source},
                      cnn.maps.size()};
  layer.function = functions.at(random.below(functions.size()));
  layer.count_padding = random.below(2) == 0;
  MapShape out = in;
  if (layer.op == Op::sum) {
    const auto other = std::ranges::find(cnn.maps, in) - cnn.maps.begin();
    layer.inputs.insert(layer.inputs.begin() + random.below(2), other);
  } else if (layer.op != Op::activate) {
    choose_windows(random, in, layer);
    out = {in.channels, outputs_of(layer.rows, in.height), outputs_of(layer.columns, in.width)};
  }
  if (layer.op == Op::convolution) {
    const std::size_t groups = random.below(4) == 0 ? in.channels : 1 + random.below(2);
    layer.groups = in.channels % groups == 0 ? groups : 1;
    out.channels =
        random.below(2) == 0
            ? in.channels
            : layer.groups * (1 + random.below(std::max<std::size_t>(20 / layer.groups, 1)));
  }
  cnn.maps.push_back(out);
  if (layer.op == Op::convolution) {
    add_weights(random, cnn, layer);
  }
  cnn.layers.push_back(layer);
}

struct Place {
  std::size_t map;
  std::size_t row;
  std::size_t column;
};

double plain_window(const CnnSketch& cnn, const SketchedLayer& layer,
                    const std::vector<double>& input, const Place& at) {
  const MapShape& in = cnn.maps[layer.inputs[0]];
  const bool convolves = layer.op == Op::convolution;
  const std::size_t inputs = convolves ? in.channels / layer.groups : 1;
  const std::size_t first =
      convolves ? at.map / (cnn.maps[layer.output].channels / layer.groups) * inputs : at.map;
  const std::size_t taps = layer.rows.kernel * layer.columns.kernel;
  double sum = 0;
  std::optional<double> largest;
  std::size_t inside = 0;
  for (std::size_t term = 0; term < inputs * taps; ++term) {
    const auto place = [](const WindowAxis& axis, std::size_t output, std::size_t tap) {
      return output * axis.stride + tap * axis.dilation - axis.pad_before;
    };
    const std::size_t y = place(layer.rows, at.row, term % taps / layer.columns.kernel);
    const std::size_t x = place(layer.columns, at.column, term % layer.columns.kernel);
    if (y < in.height && x < in.width) {
      const double value = input[((first + term / taps) * in.height + y) * in.width + x];
      sum += value * (convolves ? layer.weights[at.map * inputs * taps + term] : 1);
      largest = std::max(largest.value_or(value), value);
      ++inside;
    }
  }
  if (layer.op == Op::average_pool) {
    return sum / static_cast<double>(layer.count_padding ? taps : std::max<std::size_t>(inside, 1));
  }
  return convolves ? sum + (layer.bias.empty() ? 0 : layer.bias[at.map]) : largest.value_or(0);
}

}  // namespace

CnnSketch random_cnn(Random& random) {
  CnnSketch cnn;
  cnn.maps.push_back(
      {1 + random.below(6), random.below(8) == 0 ? 1 : 2 + random.below(18), 1 + random.below(14)});
  for (std::size_t left = 1 + random.below(6); left > 0; --left) {
    add_random_layer(random, cnn);
    if (left == 1 || random.below(8) == 0) {
      cnn.outputs.push_back(cnn.maps.size() - 1);
    }
  }
  return cnn;
}

std::vector<std::vector<double>> evaluate_plainly(const CnnSketch& cnn, const Stimulus& images,
                                                  std::size_t image) {
  std::vector<std::vector<double>> maps(cnn.maps.size());
  const auto given =
      std::span(images.inputs[0]).subspan(image * cnn.maps[0].size(), cnn.maps[0].size());
  maps[0].assign(given.begin(), given.end());
  for (const SketchedLayer& layer : cnn.layers) {
    const MapShape& out = cnn.maps[layer.output];
    const std::vector<double>& input = maps[layer.inputs[0]];
    for (std::size_t i = 0; i < out.size(); ++i) {
      double value = 0;
      if (layer.op == Op::sum || layer.op == Op::activate) {
        value = input[i] + (layer.op == Op::sum ? maps[layer.inputs[1]][i] : 0);
      } else {
        value =
            plain_window(cnn, layer, input,
                         {i / out.width / out.height, i / out.width % out.height, i % out.width});
      }
      maps[layer.output].push_back(with_function(layer.function, [&](const auto& function) {
        return function(static_cast<float>(value));
      }));
    }
  }
  return maps;
}

}  // namespace esesim::test
