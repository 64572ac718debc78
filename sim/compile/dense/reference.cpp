#include "compile/dense/reference.hpp"

#include <cmath>

#include "compile/dense/convolve.hpp"
#include "compile/reference_kernels.hpp"
#include "support/error.hpp"

namespace esesim::dense {
namespace {

struct TapsInMap {
  std::vector<std::size_t> places;
  std::size_t counted = 0;  ///< what an average divides by
};

std::vector<TapsInMap> taps_in_map(const WindowAxis& axis, std::size_t inputs, std::size_t outputs,
                                   bool count_padding) {
  std::vector<TapsInMap> all(outputs);
  for (std::size_t output = 0; output < outputs; ++output) {
    for (std::size_t tap = 0; tap < axis.kernel; ++tap) {
      const std::size_t padded = output * axis.stride + tap * axis.dilation;
      const bool inside = padded >= axis.pad_before && padded < axis.pad_before + inputs;
      if (inside) {
        all[output].places.push_back(padded - axis.pad_before);
      }
      const bool in_padding = count_padding && padded < axis.pad_before + inputs + axis.pad_after;
      all[output].counted += inside || in_padding ? 1 : 0;
    }
  }
  return all;
}

/// A window that lies wholly outside the map gives zero.
Sum pool_window(const CnnLayer& layer, const Operand* map, std::size_t width, const TapsInMap& rows,
                const TapsInMap& columns) {
  if (rows.places.empty() || columns.places.empty()) {
    return 0;
  }
  const bool average = layer.kind == CnnLayer::Kind::average_pool;
  Sum result = average ? 0 : map[rows.places[0] * width + columns.places[0]];
  for (const std::size_t y : rows.places) {
    for (const std::size_t x : columns.places) {
      const Sum value = map[y * width + x];
      result = average ? result + value : std::max(result, value);
    }
  }
  return average ? result / static_cast<Sum>(rows.counted * columns.counted) : result;
}

void pool_maps(const Cnn& cnn, const CnnLayer& layer, const Operand* input, Sum* results) {
  const MapShape& in = cnn.maps[layer.inputs[0]];
  const MapShape& out = cnn.maps[layer.output];
  const auto rows = taps_in_map(layer.rows, in.height, out.height, layer.count_padding);
  const auto columns = taps_in_map(layer.columns, in.width, out.width, layer.count_padding);
  for (std::size_t map = 0; map < out.channels; ++map, input += in.height * in.width) {
    for (const TapsInMap& row : rows) {
      for (const TapsInMap& column : columns) {
        *results++ = pool_window(layer, input, in.width, row, column);
      }
    }
  }
}

/// A layer's results for one image, before its function.
void evaluate_layer(const Cnn& cnn, const CnnLayer& layer, const LayerFormat& format, bool exact,
                    const std::array<const Operand*, 2>& terms, std::vector<Sum>& results) {
  switch (layer.kind) {
    case CnnLayer::Kind::convolution:
      convolve_with_bias(cnn, layer, terms[0], exact, results);
      break;
    case CnnLayer::Kind::add:
      for (std::size_t i = 0; i < results.size(); ++i) {
        results[i] = terms[0][i] * format.term_scales[0] + terms[1][i] * format.term_scales[1];
      }
      break;
    case CnnLayer::Kind::activate:
      std::copy_n(terms[0], results.size(), results.begin());
      break;
    default:
      pool_maps(cnn, layer, terms[0], results.data());
  }
}

/// `finish_layer` turns the results of a step into its values. Maps are freed after their last
/// reader.
PortValues run_layers(const Cnn& cnn, const Formats& formats, PortValues inputs, std::size_t images,
                      const LayerVisitor& finish_layer) {
  std::vector<std::vector<Operand>> maps(cnn.maps.size());
  std::vector<std::size_t> readers(cnn.maps.size());
  for (std::size_t port = 0; port < inputs.size(); ++port) {
    maps[cnn.inputs[port].map] = std::move(inputs[port]);
  }
  for (const CnnLayer& layer : cnn.layers) {
    std::ranges::for_each(layer.inputs, [&](std::size_t map) { ++readers[map]; });
  }
  std::ranges::for_each(cnn.outputs, [&](const CnnPort& port) { ++readers[port.map]; });

  std::vector<Sum> results;
  for (std::size_t index = 0; index < cnn.layers.size(); ++index) {
    const CnnLayer& layer = cnn.layers[index];
    results.resize(cnn.maps[layer.output].size());
    maps[layer.output].resize(element_count({images, results.size()}));
    for (std::size_t image = 0; image < images; ++image) {
      const auto term = [&](std::size_t map) { return &maps[map][image * cnn.maps[map].size()]; };
      evaluate_layer(cnn, layer, formats.layers[index], formats.fixed,
                     {term(layer.inputs.front()), term(layer.inputs.back())}, results);
      finish_layer(
          {index, term(layer.inputs.front()), results, {term(layer.output), results.size()}});
    }
    for (const std::size_t map : layer.inputs) {
      if (--readers[map] == 0) {
        maps[map] = std::vector<Operand>();
      }
    }
  }
  PortValues outputs;
  for (const CnnPort& port : cnn.outputs) {
    outputs.push_back(--readers[port.map] == 0 ? std::move(maps[port.map]) : maps[port.map]);
  }
  return outputs;
}

}  // namespace

void convolve_with_bias(const Cnn& cnn, const CnnLayer& layer, const Operand* input, bool exact,
                        std::span<Sum> results) {
  convolve(cnn, layer, input, exact, results.data());
  const std::size_t pixels = results.size() / cnn.maps[layer.output].channels;
  for (std::size_t map = 0; map < layer.bias.size(); ++map) {
    for (Sum& sum : results.subspan(map * pixels, pixels)) {
      sum += layer.bias[map];
    }
  }
}

FloatRun run_float(const Cnn& cnn, const Images& images) {
  FloatRun run{{}, {std::vector<float>(cnn.maps.size()), std::vector<float>(cnn.layers.size())}};
  for (std::size_t port = 0; port < cnn.inputs.size(); ++port) {
    run.ranges.maps[cnn.inputs[port].map] = largest_magnitude(images.maps[port]);
  }
  const auto apply = [&](const LayerStep& step) {
    const CnnLayer& layer = cnn.layers[step.layer];
    const std::span<Operand> values = step.values;
    const auto widen = [&](float& range) {
      const float largest = largest_magnitude(values);
      if (!std::isfinite(largest)) {
        refuse("layer '{}' gives values too large for float32", layer.name);
      }
      range = std::max(range, largest);
    };
    std::ranges::transform(step.results, values.begin(),
                           [](Sum result) { return static_cast<float>(result); });
    widen(run.ranges.before_function[step.layer]);
    with_function(layer.function,
                  [&](const auto& at) { std::ranges::transform(values, values.begin(), at); });
    widen(run.ranges.maps[layer.output]);
  };
  Formats plain;
  plain.layers.resize(cnn.layers.size());
  run.outputs = run_layers(cnn, plain, images.maps, images.count(), apply);
  return run;
}

PortValues run_exact(const Cnn& cnn, const Formats& formats, PortValues inputs, std::size_t images,
                     const LayerVisitor& observer) {
  return run_layers(cnn, formats, std::move(inputs), images, [&](const LayerStep& step) {
    finish(formats.layers[step.layer].finish, formats.tables.data(), step.results,
           step.values.data());
    if (observer) {
      observer(step);
    }
  });
}

}  // namespace esesim::dense
