#include "workload/lowering/filter_matrix.hpp"

#include <cmath>

#include "workload/images.hpp"

namespace esesim {
namespace {

/// Keeps `n` weights of every `m`, the largest.
void keep_n_of_m(std::span<float> row, std::size_t n, std::size_t m) {
  std::vector<float*> run;
  for (std::size_t start = 0; start + n < row.size(); start += m) {
    run.clear();
    for (float& weight : row.subspan(start, std::min(m, row.size() - start))) {
      run.push_back(&weight);
    }
    std::ranges::sort(run, std::greater(),
                      [](const float* weight) { return std::pair(std::abs(*weight), weight); });
    for (float* weight : std::span(run).subspan(n)) {
      *weight = 0;
    }
  }
}

}  // namespace

Matrix filter_matrix(const Cnn& cnn, const CnnLayer& layer, unsigned seed) {
  const std::size_t channels = cnn.maps[layer.inputs[0]].channels;
  const std::size_t taps = layer.rows.kernel * layer.columns.kernel;
  Matrix matrix{.name = layer.name,
                .rows = cnn.maps[layer.output].channels,
                .columns = taps * channels,
                .density = layer.density};
  if (!layer.weights && layer.groups == 1 && !layer.n_of_m) {
    return matrix;
  }
  matrix.blocks = layer.groups;
  matrix.seeded = !layer.weights;

  const auto filters = weights_of(cnn, layer, seed);
  const std::size_t group_inputs = channels / layer.groups;
  const auto weights = std::make_shared<SparseMatrix>(matrix.columns);
  weights->reserve(filters->size() - static_cast<std::size_t>(std::ranges::count(*filters, 0.0F)));
  std::vector<float> row(taps * group_inputs);
  std::vector<std::uint32_t> columns;
  std::vector<float> values;
  for (std::size_t output = 0; output < matrix.rows; ++output) {
    const float* filter = &(*filters)[output * row.size()];
    for (std::size_t input = 0; input < group_inputs; ++input) {
      for (std::size_t tap = 0; tap < taps; ++tap) {
        row[tap * group_inputs + input] = *filter++;
      }
    }
    if (layer.n_of_m) {
      keep_n_of_m(row, layer.n_of_m->first, layer.n_of_m->second);
    }
    columns.clear();
    values.clear();
    const std::size_t first_input = output / (matrix.rows / layer.groups) * group_inputs;
    for (std::size_t tap = 0; tap < taps; ++tap) {
      for (std::size_t input = 0; input < group_inputs; ++input) {
        if (const float weight = row[tap * group_inputs + input]; weight != 0) {
          columns.push_back(static_cast<std::uint32_t>(tap * channels + first_input + input));
          values.push_back(weight);
        }
      }
    }
    weights->add_row(columns, values);
  }
  matrix.weights = weights;
  return matrix;
}

}  // namespace esesim
