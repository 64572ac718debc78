#include "compile/dense/convolve.hpp"

#include "common/aligned.hpp"
#include "compile/dense/plan.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compile/dense/convolve.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace esesim::dense::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr std::size_t maps_at_once = 4;

/// The input, padded and split by phase of the strides, so that each tap reads one long run.
template <class T>
struct Unfolded {
  AlignedVector<T> values;
  std::vector<std::size_t> taps;  ///< where each starts, within a map
  std::size_t pitch = 0;          ///< of a row; outputs past the row's end are dropped
  std::size_t map_size = 0;
};

/// The phases of a stride that some tap reads.
std::vector<std::size_t> phases_read(const WindowAxis& axis) {
  std::vector<std::size_t> phases;
  for (std::size_t tap = 0; tap < axis.kernel; ++tap) {
    const std::size_t phase = tap * axis.dilation % axis.stride;
    if (tap > 0 && phase == 0) {
      break;
    }
    phases.push_back(phase);
  }
  return phases;
}

template <class T>
Unfolded<T> unfold(const CnnLayer& layer, const MapShape& in, const MapShape& out,
                   const Operand* input) {
  const WindowAxis& rows = layer.rows;
  const WindowAxis& columns = layer.columns;
  const std::vector<std::size_t> row_phases = phases_read(rows);
  const std::vector<std::size_t> column_phases = phases_read(columns);
  const std::size_t height = out.height + (rows.span() - 1) / rows.stride;
  Unfolded<T> result;
  result.pitch = out.width + (columns.span() - 1) / columns.stride;
  result.map_size = element_count({row_phases.size(), column_phases.size(), height, result.pitch});
  for (std::size_t y = 0; y < rows.kernel; ++y) {
    for (std::size_t x = 0; x < columns.kernel; ++x) {
      const std::size_t plane =
          y % row_phases.size() * column_phases.size() + x % column_phases.size();
      result.taps.push_back((plane * height + y * rows.dilation / rows.stride) * result.pitch +
                            x * columns.dilation / columns.stride);
    }
  }
  result.values.resize(element_count({in.channels, result.map_size}) +
                       2 * hn::MaxLanes(hn::ScalableTag<T>()));
  T* line = result.values.data();
  for (std::size_t plane = 0; plane < in.channels * row_phases.size(); ++plane) {
    const Operand* map = input + plane / row_phases.size() * in.height * in.width;
    for (const std::size_t column_phase : column_phases) {
      for (std::size_t row = 0; row < height; ++row, line += result.pitch) {
        // A place before the map wraps round to one far beyond it.
        const std::size_t y =
            row * rows.stride + row_phases[plane % row_phases.size()] - rows.pad_before;
        for (std::size_t column = 0; y < in.height && column < result.pitch; ++column) {
          const std::size_t x = column * columns.stride + column_phase - columns.pad_before;
          line[column] = x < in.width ? map[y * in.width + x] : 0;
        }
      }
    }
  }
  return result;
}

/// Two vectors of places for each of `maps` output maps, whose results lie `run` apart.
template <class T, std::size_t maps>
HWY_INLINE void convolve_places(const Unfolded<T>& in, const T* x, std::size_t inputs,
                                const Operand* weights, T* results, std::size_t run) {
  const hn::ScalableTag<T> d;
  const std::size_t lanes = hn::Lanes(d);
  const std::size_t fan_in = inputs * in.taps.size();
  std::array<decltype(hn::Zero(d)), 2 * maps> totals;
  totals.fill(hn::Zero(d));
  for (std::size_t input = 0; input < inputs; ++input, x += in.map_size) {
    decltype(totals) pair_sums;
    pair_sums.fill(hn::Zero(d));
    for (const std::size_t tap : in.taps) {
      const auto low = hn::LoadU(d, x + tap);
      const auto high = hn::LoadU(d, x + tap + lanes);
      for (std::size_t m = 0; m < maps; ++m) {
        const auto weight = hn::Set(d, weights[m * fan_in]);
        pair_sums[2 * m] = hn::Add(pair_sums[2 * m], hn::Mul(low, weight));
        pair_sums[2 * m + 1] = hn::Add(pair_sums[2 * m + 1], hn::Mul(high, weight));
      }
      ++weights;
    }
    for (std::size_t i = 0; i < totals.size(); ++i) {
      totals[i] = hn::Add(totals[i], pair_sums[i]);
    }
  }
  for (std::size_t i = 0; i < totals.size(); ++i) {
    hn::StoreU(totals[i], d, results + i / 2 * run + i % 2 * lanes);
  }
}

template <class T>
void convolve_maps(const Cnn& cnn, const CnnLayer& layer, const Operand* input, Sum* sums) {
  const MapShape& out = cnn.maps[layer.output];
  const Unfolded<T> in = unfold<T>(layer, cnn.maps[layer.inputs[0]], out, input);
  const std::size_t inputs = cnn.maps[layer.inputs[0]].channels / layer.groups;
  const std::size_t group_maps = out.channels / layer.groups;
  const std::size_t places = 2 * hn::Lanes(hn::ScalableTag<T>());
  const std::size_t run = round_up((out.height - 1) * in.pitch + out.width, places);
  std::vector<T> results(maps_at_once * run);
  for (std::size_t map = 0; map < out.channels;) {
    const std::size_t count = group_maps - map % group_maps >= maps_at_once ? maps_at_once : 1;
    const T* x = &in.values[map / group_maps * inputs * in.map_size];
    const Operand* weights = &(*layer.weights)[map * inputs * in.taps.size()];
    for (std::size_t place = 0; place < run; place += places) {
      if (count == 1) {
        convolve_places<T, 1>(in, x + place, inputs, weights, &results[place], run);
      } else {
        convolve_places<T, maps_at_once>(in, x + place, inputs, weights, &results[place], run);
      }
    }
    for (std::size_t row = 0; row < count * out.height; ++row) {
      sums = std::copy_n(&results[row / out.height * run + row % out.height * in.pitch], out.width,
                         sums);
    }
    map += count;
  }
}

/// Several rows at a time, as each is one chain of additions.
template <class T>
void multiply_vector(const std::vector<Operand>& weights, const Operand* x, std::size_t rows,
                     Sum* sums) {
  constexpr std::size_t block = 8;
  const std::size_t columns = weights.size() / rows;
  for (std::size_t first = 0; first < rows; first += block) {
    std::array<const Operand*, block> lines;
    for (std::size_t i = 0; i < block; ++i) {
      lines[i] = &weights[std::min(first + i, rows - 1) * columns];
    }
    std::array<T, block> totals{};
    for (std::size_t column = 0; column < columns; ++column) {
      for (std::size_t i = 0; i < block; ++i) {
        totals[i] += static_cast<T>(x[column]) * lines[i][column];
      }
    }
    std::copy_n(totals.begin(), std::min(block, rows - first), sums + first);
  }
}

void convolve_layer(const Cnn& cnn, const CnnLayer& layer, const Operand* input, bool exact,
                    Sum* sums) {
  if (is_fully_connected(cnn, layer)) {
    (exact ? multiply_vector<double>
           : multiply_vector<float>)(*layer.weights, input, cnn.maps[layer.output].channels, sums);
  } else {
    (exact ? convolve_maps<double> : convolve_maps<float>)(cnn, layer, input, sums);
  }
}

}  // namespace esesim::dense::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace esesim::dense {

HWY_EXPORT(convolve_layer);

void convolve(const Cnn& cnn, const CnnLayer& layer, const Operand* input, bool exact, Sum* sums) {
  HWY_DYNAMIC_DISPATCH(convolve_layer)(cnn, layer, input, exact, sums);
}

}  // namespace esesim::dense
#endif
