#include "dense/numbers.hpp"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dense/mac_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace esesim::dense::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using SumLanes = hn::CappedTag<Sum, 8>;
using NarrowLanes = hn::Rebind<Operand, SumLanes>;
using FloatLanes = hn::CappedTag<float, 16>;

HWY_INLINE auto load_wide(const Operand* operands) {
  return hn::PromoteTo(SumLanes(), hn::LoadU(NarrowLanes(), operands));
}

// The operands are integers, so neither fusing nor the order of the additions changes a sum.
template <bool depthwise>
void fixed_products(const Products& p, Sum* sums) {
  const SumLanes d;
  for (std::size_t m = 0; m < p.pitch; m += hn::Lanes(d)) {
    const auto add_term = [&](std::size_t t, auto sum) HWY_ATTR {
      const auto x = depthwise ? load_wide(p.x + t * p.pitch + m) : hn::Set(d, p.x[t]);
      return hn::MulAdd(x, load_wide(p.w + t * p.pitch + m), sum);
    };
    auto even = hn::LoadU(d, sums + m);
    auto odd = hn::Zero(d);
    std::size_t t = 0;
    for (; t + 1 < p.terms; t += 2) {
      even = add_term(t, even);
      odd = add_term(t + 1, odd);
    }
    hn::StoreU(hn::Add(t < p.terms ? add_term(t, even) : even, odd), d, sums + m);
  }
}

template <bool depthwise>
void float_products(const Products& products, float* lanes) {
  const FloatLanes d;
  const Products p = products;
  for (std::size_t t = 0; t < p.terms; ++t) {
    const auto shared = hn::Set(d, p.x[t]);
    for (std::size_t i = t * p.pitch; i < (t + 1) * p.pitch; i += hn::Lanes(d)) {
      const auto x = depthwise ? hn::LoadU(d, p.x + i) : shared;
      hn::StoreU(hn::Add(hn::LoadU(d, lanes + i), hn::Mul(x, hn::LoadU(d, p.w + i))), d, lanes + i);
    }
  }
}

void collect_lanes(const Products& products, float* lanes, Sum* sums) {
  const SumLanes wide;
  const NarrowLanes d;
  const Products p = products;
  for (std::size_t m = 0; m < p.pitch; m += hn::Lanes(d)) {
    auto sum = hn::DemoteTo(d, hn::LoadU(wide, sums + m));
    for (std::size_t t = 0; t < p.terms; ++t) {
      sum = hn::Add(sum, hn::LoadU(d, lanes + t * p.pitch + m));
    }
    hn::StoreU(hn::PromoteTo(wide, sum), wide, sums + m);
  }
  std::fill_n(lanes, p.terms * p.pitch, 0.0F);
}

MacKernels choose_mac_kernels(bool depthwise) {
  return depthwise ? MacKernels{fixed_products<true>, float_products<true>, collect_lanes}
                   : MacKernels{fixed_products<false>, float_products<false>, collect_lanes};
}

}  // namespace esesim::dense::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace esesim::dense {

HWY_EXPORT(choose_mac_kernels);

MacKernels mac_kernels(bool depthwise) {
  return HWY_DYNAMIC_DISPATCH(choose_mac_kernels)(depthwise);
}

}  // namespace esesim::dense
#endif
