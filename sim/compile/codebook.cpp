#include "compile/quantise.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

namespace esesim {
namespace {

/// The distinct weights, ascending, with running totals that give any run's mean at once.
struct Histogram {
  explicit Histogram(const std::vector<Value>& weights) {
    std::vector<std::int64_t> counts(1U << 16U);
    for (const Value weight : weights) {
      ++counts[static_cast<std::uint16_t>(weight)];
    }
    for (std::int32_t value = INT16_MIN; value <= INT16_MAX; ++value) {
      if (const std::int64_t count = counts[static_cast<std::uint16_t>(value)]; count > 0) {
        values.push_back(value);
        counts_before.push_back(counts_before.back() + count);
        sums_before.push_back(sums_before.back() + count * value);
      }
    }
  }

  /// Where, among `values`, those that are nearest to `centres[index]` end.
  [[nodiscard]] std::size_t end_of(const std::vector<std::int32_t>& centres,
                                   std::size_t index) const {
    const std::int32_t border =
        index + 1 < centres.size() ? (centres[index] + centres[index + 1]) >> 1 : INT32_MAX;
    return static_cast<std::size_t>(std::ranges::upper_bound(values, border) - values.begin());
  }

  std::vector<std::int32_t> values;
  std::vector<std::int64_t> counts_before = {0};
  std::vector<std::int64_t> sums_before = {0};
};

/// Moves each centre, but for the one at index `pinned`, to the mean of the weights nearest to it,
/// until none moves.
void settle(const Histogram& histogram, std::vector<std::int32_t>& centres,
            std::optional<std::size_t> pinned = std::nullopt) {
  constexpr int max_passes = 200;
  std::vector<std::int32_t> before;
  for (int pass = 0; pass < max_passes && centres != before; ++pass) {
    before = centres;
    for (std::size_t i = 0, first = 0; i < centres.size(); ++i) {
      const std::size_t end = histogram.end_of(before, i);
      if (end > first && i != pinned) {
        const std::int64_t sum = histogram.sums_before[end] - histogram.sums_before[first];
        const std::int64_t members = histogram.counts_before[end] - histogram.counts_before[first];
        centres[i] = std::lround(static_cast<double>(sum) / static_cast<double>(members));
      }
      first = end;
    }
  }
}

/// Zero and up to `count` other centres, in ascending order. Zero joins once the others have
/// settled, or it would take the weights of a centre that starts beside it, and strand that one.
std::vector<std::int32_t> cluster(const Histogram& histogram, std::size_t count) {
  std::vector<std::int32_t> centres = histogram.values;
  std::erase(centres, 0);
  if (centres.size() > count) {
    const std::int32_t low = histogram.values.front();
    const std::int32_t span = histogram.values.back() - low;
    centres.resize(count);
    for (std::size_t i = 0; i < count; ++i) {
      centres[i] = low + span * static_cast<std::int32_t>(i) / static_cast<std::int32_t>(count - 1);
    }
    settle(histogram, centres);
  }
  const auto zero = centres.insert(std::ranges::lower_bound(centres, 0), 0);
  settle(histogram, centres, static_cast<std::size_t>(zero - centres.begin()));
  return centres;
}

}  // namespace

std::vector<std::int32_t> share_weights(std::vector<Value>& weights, unsigned bits) {
  const Histogram histogram(weights);
  std::vector<std::int32_t> centres = cluster(histogram, (std::size_t{1} << bits) - 1);
  std::vector<Value> nearest(1U << 16U);
  for (std::size_t i = 0, value = 0; i < centres.size(); ++i) {
    for (const std::size_t end = histogram.end_of(centres, i); value < end; ++value) {
      nearest[static_cast<std::uint16_t>(histogram.values[value])] = static_cast<Value>(centres[i]);
    }
  }
  for (Value& weight : weights) {
    weight = nearest[static_cast<std::uint16_t>(weight)];
  }
  const auto zero = std::ranges::find(centres, 0);
  std::rotate(centres.begin(), zero, zero + 1);
  centres.resize(std::size_t{1} << bits, centres.back());
  return centres;
}

}  // namespace esesim
