#include "compile/prune.hpp"

#include <bit>
#include <cmath>
#include <numeric>

#include "common/types.hpp"
#include "graph/random.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace esesim {
namespace {

/// Shares each group's non-zeros among its rows as if places were drawn without replacement, a
/// row being drawn in proportion to its `chance`. Above half density the zeros are drawn instead.
std::vector<std::uint32_t> row_counts(const Matrix& matrix, double density, std::size_t groups,
                                      unsigned seed) {
  Random random(seed, matrix.name + " rows");
  const bool draw_zeros = density > 0.5;
  std::vector<float> chance(matrix.rows);
  for (float& value : chance) {
    const float spread = static_cast<float>(matrix.unevenness) * random.signed_unit();
    value = (1 + (draw_zeros ? -spread : spread)) / (1 + static_cast<float>(matrix.unevenness));
  }
  std::vector<std::uint32_t> counts(matrix.rows);
  for (std::size_t group = 0; group < std::min(groups, matrix.rows); ++group) {
    const std::size_t rows = ceil_div(matrix.rows - group, groups);
    const std::size_t kept = kept_in_group(matrix.rows, matrix.columns, density, group, groups);
    for (std::size_t left = draw_zeros ? rows * matrix.columns - kept : kept; left > 0;) {
      const std::size_t row = group + groups * random.below(rows);
      if (random.below(matrix.columns) >= counts[row] &&
          (matrix.unevenness == 0 || random.unit() < std::max(chance[row], 0.01F))) {
        ++counts[row];
        --left;
      }
    }
  }
  for (std::uint32_t& count : counts) {
    count = draw_zeros ? static_cast<std::uint32_t>(matrix.columns) - count : count;
  }
  return counts;
}

}  // namespace

std::shared_ptr<const SparseMatrix> dense_weights(const Graph& graph, const Node& node,
                                                  unsigned seed) {
  const Matrix& matrix = graph.matrices[node.matrix];
  const std::size_t count = matrix.rows * matrix.columns;
  if (count > max_nonzeros) {
    refuse("{} has {} weights with its zeros, past the limit of {}", matrix.name,
           with_commas(count), with_commas(max_nonzeros));
  }
  if (matrix.weights) {
    return with_zeros(matrix.weights);
  }
  // The draws have a mean square of 7/16, and a rectifier drops half of the output's.
  const bool rectifies = node.function.is_clip() && node.function.alpha == 0;
  const auto scale = static_cast<float>(
      std::sqrt((rectifies ? 32.0 : 16.0) / 7 / static_cast<double>(matrix.columns)));
  std::vector<float> values(count);
  Random random(seed, matrix.name);
  std::ranges::generate(values, [&] { return scale * random.signed_unit(0.25F); });
  return std::make_shared<SparseMatrix>(std::move(values), matrix.columns);
}

std::size_t kept_in_group(std::size_t rows, std::size_t columns, double density, std::size_t group,
                          std::size_t groups) {
  // Rounding the running total keeps the matrix's own count exact.
  const auto before = [&](std::size_t first_groups) {
    const std::size_t their_rows =
        rows / groups * first_groups + std::min(rows % groups, first_groups);
    return static_cast<std::size_t>(
        std::llround(density * static_cast<double>(their_rows * columns)));
  };
  return before(group + 1) - before(group);
}

SparseMatrix synthesise_matrix(const Matrix& matrix, double density, std::size_t groups,
                               unsigned seed) {
  const std::vector<std::uint32_t> counts = row_counts(matrix, density, groups, seed);
  // This keeps a product's output about as large as its input, so activations stay in range.
  const auto scale = static_cast<float>(
      std::sqrt(2 / std::max(1.0, density * static_cast<double>(matrix.columns))));

  SparseMatrix weights(matrix.columns);
  weights.reserve(std::accumulate(counts.begin(), counts.end(), std::size_t{0}));
  // A row's columns are the first cards of a shuffled deck. `chosen` has a bit for each, so that
  // they can be listed in order, and the deck is put back in order for the next row.
  std::vector<std::uint32_t> deck(matrix.columns);
  std::iota(deck.begin(), deck.end(), 0);
  std::vector<std::uint64_t> chosen(ceil_div(matrix.columns, 64));
  std::vector<float> by_column(matrix.columns);
  std::vector<std::uint32_t> columns;
  std::vector<float> values;
  for (std::size_t row = 0; row < matrix.rows; ++row) {
    Random random(seed, matrix.name, row);
    for (std::uint32_t rank = 0; rank < counts[row]; ++rank) {
      std::swap(deck[rank], deck[rank + random.below(matrix.columns - rank)]);
      chosen[deck[rank] / 64] |= std::uint64_t{1} << (deck[rank] % 64);
      by_column[deck[rank]] = scale * random.signed_unit(0.25F);
    }
    columns.clear();
    values.clear();
    for (std::size_t word = 0; word < chosen.size() && columns.size() < counts[row]; ++word) {
      for (; chosen[word] != 0; chosen[word] &= chosen[word] - 1) {
        const auto column = static_cast<std::uint32_t>(64 * word + std::countr_zero(chosen[word]));
        columns.push_back(column);
        values.push_back(by_column[column]);
        deck[column] = column;  // a card from beyond the drawn places left its own
      }
    }
    std::iota(deck.begin(), deck.begin() + counts[row], 0);
    weights.add_row(columns, values);
  }
  return weights;
}

}  // namespace esesim
