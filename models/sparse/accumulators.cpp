#include "sparse/accumulators.hpp"

#include <algorithm>
#include <bit>

// Highway compiles this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sparse/accumulators.cpp"
#include <hwy/foreach_target.h>

#include "sparse/lanes_inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace esesim::sparse::HWY_NAMESPACE {

/// A bit for each of up to 64 lanes that holds a weight.
HWY_INLINE std::uint64_t lanes_with_weights(const std::int32_t* weights, std::size_t lanes) {
  const Signed d;
  std::uint64_t mask = 0;
  for (std::size_t lane = 0; lane < lanes; lane += hn::Lanes(d)) {
    std::uint64_t bits = 0;
    hn::StoreMaskBits(d, hn::Load(d, weights + lane) != hn::Zero(d),
                      reinterpret_cast<std::uint8_t*>(&bits));
    mask |= bits << lane;
  }
  return mask;
}

/// A lane without a weight adds zero, which costs less than a branch.
void accumulate_one_stream(const Issue& issue, const Activations& activations, const Sums& sums) {
  const Signed d;
  const std::int32_t* rows = issue.row.data();
  std::int64_t* wide = sums.wide;
  for (std::size_t first = 0, lanes = issue.weight.size(); first < lanes; first += lane_multiple) {
    HWY_ALIGN std::array<std::int32_t, lane_multiple> products;
    for (std::size_t i = 0; i < lane_multiple; i += hn::Lanes(d)) {
      const Ints activation =
          look_up_lanes(activations.values, activations.slots, hn::Load(d, &issue.slot[first + i]));
      hn::Store(hn::Load(d, &issue.weight[first + i]) * activation, d, &products[i]);
    }
    asm("" : "+m"(products));  // loading the lanes back costs less than extracting them
    for (std::size_t i = 0; i < lane_multiple; ++i) {
      wide[rows[first + i]] += products[i];
    }
  }
}

/// Takes the streams in the widest vectors that fit, then in ever narrower ones.
template <std::size_t max_lanes = lane_multiple>
HWY_INLINE void multiply_add(std::int32_t weight, const std::int32_t* activations,
                             std::size_t width, std::int32_t* sums) {
  const hn::CappedTag<std::int32_t, max_lanes> d;
  const std::size_t whole = width - width % hn::Lanes(d);
  for (std::size_t i = 0; i < whole; i += hn::Lanes(d)) {
    hn::StoreU(hn::LoadU(d, sums + i) + hn::Set(d, weight) * hn::LoadU(d, activations + i), d,
               sums + i);
  }
  if constexpr (max_lanes > 1) {
    if (whole < width) {
      multiply_add<max_lanes / 4>(weight, activations + whole, width - whole, sums + whole);
    }
  }
}

HWY_INLINE void accumulate_streams(const Issue& issue, const std::int32_t* activations,
                                   std::size_t width, const Sums sums) {
  const std::size_t lanes = issue.weight.size();
  const std::int32_t* weights = issue.weight.data();
  const std::int32_t* rows = issue.row.data();
  const std::int32_t* slots = issue.slot.data();
  const auto accumulate = [&](std::size_t lane) HWY_ATTR {
    const std::int32_t weight = weights[lane];
    const auto row = static_cast<std::size_t>(rows[lane]);
    const std::int32_t* activation = activations + static_cast<std::size_t>(slots[lane]) * width;
    sums.make_room(row, weight);
    multiply_add(weight, activation, width, sums.narrow + row * width);
  };
  for (std::size_t first = 0; first < lanes; first += 64) {
    const std::size_t group = std::min<std::size_t>(64, lanes - first);
    auto left = lanes_with_weights(weights + first, group);
    // When most lanes are busy, adding the others' zeros costs less than a mispredicted branch.
    if (static_cast<std::size_t>(std::popcount(left)) * 2 > group) {
      for (std::size_t lane = first; lane < first + group; ++lane) {
        accumulate(lane);
      }
      continue;
    }
    for (; left != 0; left &= left - 1) {
      accumulate(first + static_cast<std::size_t>(std::countr_zero(left)));
    }
  }
}

void accumulate_products(const Issue& issue, const Activations& activations, const Sums& sums) {
  if (sums.width == 1) {
    accumulate_one_stream(issue, activations, sums);
  } else if (sums.width == 32) {  // spelt out, so that the inner loop unrolls
    accumulate_streams(issue, activations.values, 32, sums);
  } else {
    accumulate_streams(issue, activations.values, sums.width, sums);
  }
}

HWY_INLINE void drain_streams(const Sums sums, std::size_t row, std::size_t width,
                              std::int64_t* HWY_RESTRICT out) {
  for (std::size_t i = 0; i < width; ++i) {
    out[i] = std::exchange(sums.narrow[row * width + i], 0);
  }
  if ((std::exchange(sums.bounds[row], 0) & Sums::spilled) != 0) {
    for (std::size_t i = 0; i < width; ++i) {
      out[i] += std::exchange(sums.wide[row * width + i], 0);
    }
  }
}

void drain_rows(const Sums& sums, std::size_t first, std::size_t rows,
                std::int64_t* HWY_RESTRICT out) {
  for (std::size_t row = first; row < first + rows; ++row, out += sums.width) {
    if (sums.width == 1) {
      *out = std::exchange(sums.wide[row], 0);
    } else if (sums.width == 32) {
      drain_streams(sums, row, 32, out);
    } else {
      drain_streams(sums, row, sums.width, out);
    }
  }
}

SumKernels choose_sum_kernels() { return {accumulate_products, drain_rows}; }

}  // namespace esesim::sparse::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace esesim::sparse {

HWY_EXPORT(choose_sum_kernels);

SumKernels sum_kernels() { return HWY_DYNAMIC_DISPATCH(choose_sum_kernels)(); }

}  // namespace esesim::sparse
#endif
