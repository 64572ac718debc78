#pragma once

#include <cstdint>
#include <cstdlib>
#include <utility>

namespace esesim::sparse {

/// One result buffer's 48-bit accumulators, [row][stream], as the kernels see them.
///
/// With several streams an accumulator is the sum of two parts. Products go into the narrow part,
/// which halves the memory traffic, for as long as it provably cannot wrap; then it is moved into
/// the wide part. One stream uses the wide part alone.
struct Sums {
  static constexpr std::uint32_t spilled = 1U << 31U;

  std::size_t width = 1;
  std::int64_t* wide = nullptr;
  std::int32_t* narrow = nullptr;
  /// For each row, the magnitudes of the weights in its narrow part, plus `spilled` if its wide
  /// part is in use.
  std::uint32_t* loads = nullptr;

  /// Call before a product with `weight` is added to a row's narrow part.
  void make_room(std::size_t row, std::int32_t weight) const {
    constexpr std::uint32_t too_much = 1U << 16U;  // times a 16-bit activation, that is 2^31
    const auto magnitude = static_cast<std::uint32_t>(std::abs(weight));
    loads[row] += magnitude;
    if ((loads[row] & too_much) != 0) [[unlikely]] {
      for (std::size_t i = row * width; i < (row + 1) * width; ++i) {
        wide[i] += std::exchange(narrow[i], 0);
      }
      loads[row] = spilled + magnitude;
    }
  }
};

}  // namespace esesim::sparse
