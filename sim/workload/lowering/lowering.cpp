#include "workload/lowering/lowering.hpp"

#include "common/vector_math.hpp"
#include "support/error.hpp"
#include "workload/cells.hpp"
#include "workload/lowering/filter_matrix.hpp"
#include "workload/lowering/image_interface.hpp"
#include "workload/lowering/map_traffic.hpp"

namespace esesim {
namespace {

/// A run of a pooling layer's outputs whose windows meet the edge of the map in the same way.
struct PoolBand {
  Band band;
  std::size_t divisor = 0;
};

std::vector<PoolBand> pool_bands(const WindowAxis& window, std::size_t inputs, std::size_t outputs,
                                 bool count_padding) {
  std::vector<PoolBand> bands;
  for (std::size_t output = 0; output < outputs; ++output) {
    const auto taps_before = [&](std::size_t padded_place) {
      const std::size_t start = std::min(padded_place, output * window.stride);
      return std::min<std::size_t>(window.kernel, ceil_div(padded_place - start, window.dilation));
    };
    const std::size_t first_tap = taps_before(window.pad_before);
    const std::size_t taps = taps_before(window.pad_before + inputs) - first_tap;
    const std::size_t divisor =
        count_padding ? taps_before(window.pad_before + inputs + window.pad_after) : taps;
    if (taps == 0) {
      refuse("a pooling window lies wholly in the padding");
    }
    if (bands.empty() || bands.back().band.first_tap != first_tap ||
        bands.back().band.taps != taps || bands.back().divisor != divisor) {
      bands.push_back({{window, output, 0, first_tap, taps}, divisor});
    }
    ++bands.back().band.count;
  }
  return bands;
}

class CnnLowering {
 public:
  CnnLowering(const Cnn& cnn, unsigned seed) : cnn_(cnn), seed_(seed), traffic_(cnn, builder_) {}

  Network lower() {
    for (const CnnLayer& layer : cnn_.layers) {
      at_place(layer.name, [&] { add_layer(layer); });
    }
    std::vector<bool> passed_through(cnn_.maps.size());
    for (const CnnPort& port : cnn_.outputs) {
      if (std::ranges::count(cnn_.inputs, port.map, &CnnPort::map) > 0 &&
          !passed_through[port.map]) {
        passed_through[port.map] = true;
        add_layer({port.name, CnnLayer::Kind::activate, {port.map}, port.map});
      }
    }
    return builder_.finish();
  }

 private:
  void add_layer(const CnnLayer& layer) {
    builder_.begin_layer({layer.name, cnn_.type_name(layer)});
    switch (layer.kind) {
      case CnnLayer::Kind::convolution:
        return add_convolution(layer);
      case CnnLayer::Kind::max_pool:
      case CnnLayer::Kind::average_pool:
        return add_pooling(layer);
      default:
        return add_elementwise(layer);
    }
  }

  View window_for(const CnnLayer& layer) {
    return builder_.tensor(
        "window", layer.rows.kernel * layer.columns.kernel * cnn_.maps[layer.inputs[0]].channels);
  }

  void add_convolution(const CnnLayer& layer) {
    const MapShape& output = cnn_.maps[layer.output];
    const Patch patch{{layer.rows, 0, output.height}, {layer.columns, 0, output.width}};
    builder_.begin_loop(patch.pixels());
    const View window = traffic_.gather(layer.inputs[0], patch, window_for(layer));
    traffic_.scatter(layer.output, patch,
                     add_fully_connected(builder_, filter_matrix(cnn_, layer, seed_), layer.bias,
                                         layer.function, window));
  }

  /// The border holds zeros, which could win a maximum, so pixels at the edges get loops of their
  /// own that read only the map.
  void add_pooling(const CnnLayer& layer) {
    const MapShape& input = cnn_.maps[layer.inputs[0]];
    const MapShape& output = cnn_.maps[layer.output];
    const bool averages = layer.kind == CnnLayer::Kind::average_pool;
    const bool counts = averages && layer.count_padding;
    const View window = window_for(layer);
    const auto across = pool_bands(layer.columns, input.width, output.width, counts);
    for (const PoolBand& rows : pool_bands(layer.rows, input.height, output.height, counts)) {
      for (const PoolBand& columns : across) {
        const Patch patch{rows.band, columns.band};
        builder_.begin_loop(patch.pixels());
        View value =
            reduce(traffic_.gather(layer.inputs[0], patch, window), input.channels, averages);
        if (const std::size_t divisor = rows.divisor * columns.divisor; averages && divisor > 1) {
          const std::vector share(input.channels, 1 / static_cast<float>(divisor));
          value = builder_.multiply(value, builder_.constant("share", share));
        }
        traffic_.scatter(layer.output, patch, builder_.activate(layer.function, value));
      }
    }
  }

  /// The sum or the maximum of a window's pixels. Each pass folds its quarters together, so a large
  /// window takes few passes.
  View reduce(View pixels, std::size_t channels, bool sums) {
    const auto combine = [&](const std::vector<View>& terms) {
      return sums ? builder_.sum(terms) : builder_.maximum(terms);
    };
    std::vector<View> singles;
    while (true) {
      const std::size_t count = pixels.size / channels;
      const std::size_t part = count > most_terms ? count / most_terms * channels : 0;
      for (std::size_t rest = part * most_terms; rest < pixels.size; rest += channels) {
        singles.push_back(pixels.slice(rest, channels));
      }
      if (part == 0) {
        return singles.size() == 1 ? singles[0] : combine(singles);
      }
      std::vector<View> parts;
      for (std::size_t term = 0; term < most_terms; ++term) {
        parts.push_back(pixels.slice(term * part, part));
      }
      pixels = combine(parts);
    }
  }

  /// Takes several pixels of a row in a step, when there are few channels.
  void add_elementwise(const CnnLayer& layer) {
    constexpr std::size_t ample_elements = 512;
    const MapShape& shape = cnn_.maps[layer.output];
    std::size_t run = std::clamp<std::size_t>(ample_elements / shape.channels, 1, shape.width);
    while (shape.width % run != 0) {
      --run;
    }
    const Patch patch{{{}, 0, shape.height},
                      {{.kernel = run, .stride = run}, 0, shape.width / run}};
    builder_.begin_loop(patch.pixels());
    std::vector<View> terms;
    terms.reserve(layer.inputs.size());
    for (const std::size_t map : layer.inputs) {
      terms.push_back(traffic_.gather(map, patch, builder_.tensor("", run * shape.channels)));
    }
    const View value = terms.size() == 1 ? terms[0] : builder_.sum(terms, "sum");
    traffic_.scatter(layer.output, patch, builder_.activate(layer.function, value, "y"));
  }

  const Cnn& cnn_;
  unsigned seed_;
  NetworkBuilder builder_;
  MapTraffic traffic_;
};

}  // namespace

void lower_to_products(Workload& workload, unsigned seed) {
  if (workload.cnn) {
    workload.network = CnnLowering(*workload.cnn, seed).lower();
    workload.interface = std::make_shared<ImageInterface>(*workload.cnn);
  }
}

}  // namespace esesim
