#include "common/vector_math.hpp"

// Highway compiles this file once for each instruction set; the compiler vectorises the loops.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "common/vector_math.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace esesim::HWY_NAMESPACE {

/// Elements are taken in blocks of this many, and then one by one. ESE has 32 channels, so its
/// vectors are whole blocks.
constexpr std::size_t element_block = 32;

/// Stores `wide(i)`, saturated, for `count` elements. Saturations are rare, so they are counted in
/// a second loop that runs only if the block had one.
template <std::size_t count, class Wide>
HWY_INLINE std::uint32_t saturate_block(const Elements& e, std::size_t first, std::int32_t limit,
                                        const Wide& wide) {
  std::array<Value, count> results;
  decltype(wide(0)) clipped = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const auto exact = wide(first + i);
    const auto held = saturate(exact, limit);
    clipped |= exact ^ held;
    results[i] = static_cast<Value>(held);
  }
  std::uint32_t saturations = 0;
  for (std::size_t i = first; clipped != 0 && i < first + count; ++i) {
    saturations += wide(i) != results[i - first] && e.counted[i] != 0 ? 1 : 0;
  }
  std::copy(results.begin(), results.end(), e.result + first);
  return saturations;
}

template <class Wide>
HWY_INLINE std::uint32_t saturate_each(const Formula& f, const Elements& e, const Wide& wide) {
  std::uint32_t saturations = 0;
  std::size_t i = 0;
  for (; i + element_block <= e.count; i += element_block) {
    saturations += saturate_block<element_block>(e, i, f.limit, wide);
  }
  for (; i < e.count; ++i) {
    saturations += saturate_block<1>(e, i, f.limit, wide);
  }
  return saturations;
}

std::uint32_t narrow(const Formula& f, const Elements& e) {
  const Rescale scale{1, f.scales[0].right};
  return saturate_each(f, e, [&](std::size_t i) { return scale(e.sums[i]); });
}

template <bool with_addend>
std::uint32_t multiply(const Formula& f, const Elements& e) {
  return saturate_each(f, e, [&](std::size_t i) {
    const std::int32_t product = f.scales[0](e.terms[0][i] * e.terms[1][i]);
    return with_addend ? product + f.scales[2](std::int32_t{e.terms[2][i]}) : product;
  });
}

template <std::size_t terms, bool largest>
std::uint32_t combine(const Formula& f, const Elements& e) {
  return saturate_each(f, e, [&](std::size_t i) {
    std::int32_t total = f.scales[0](std::int32_t{e.terms[0][i]});
    for (std::size_t k = 1; k < terms; ++k) {
      const std::int32_t term = f.scales[k](std::int32_t{e.terms[k][i]});
      total = largest ? std::max(total, term) : total + term;
    }
    return total;
  });
}

HWY_INLINE std::int32_t between(std::int32_t value, std::int32_t low, std::int32_t high) {
  return std::min(std::max(value, low), high);
}

std::uint32_t clamp(const Formula& f, const Elements& e) {
  return saturate_each(f, e, [&](std::size_t i) {
    return between(f.scales[0](std::int32_t{e.terms[0][i]}), f.low, f.high);
  });
}

std::uint32_t look_up(const Formula& f, const Elements& e) {
  constexpr std::int32_t half = 1 << (table_position_bits - 1);
  const std::int32_t* table = e.tables + f.table;
  const Rescale interpolate{1, f.segment_bits};
  return saturate_each(f, e, [&](std::size_t i) {
    const std::int32_t position =
        between(f.scales[0](between(e.terms[0][i], f.low, f.high)), -half, half - 1) + half;
    const std::int32_t segment = table[position >> f.segment_bits];
    const std::int32_t first = (segment << 16) >> 16;
    const std::int32_t rise = (segment >> 16) - first;
    return f.scales[1](first + interpolate(rise * (position & ((1 << f.segment_bits) - 1))));
  });
}

template <bool largest>
constexpr std::array<ElementKernel, max_terms> combiners = {
    combine<1, largest>, combine<2, largest>, combine<3, largest>, combine<4, largest>};

ElementKernel choose_element_kernel(const Formula& formula) {
  switch (formula.operation) {
    case Operation::narrow:
      return narrow;
    case Operation::multiply:
      return formula.terms == 3 ? multiply<true> : multiply<false>;
    case Operation::sum:
      return combiners<false>.at(formula.terms - 1);
    case Operation::maximum:
      return combiners<true>.at(formula.terms - 1);
    case Operation::clamp:
      return clamp;
    case Operation::look_up:
      return look_up;
    default:
      throw SimulationFault("the program holds an unknown vector operation");
  }
}

}  // namespace esesim::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace esesim {

HWY_EXPORT(choose_element_kernel);

ElementKernel element_kernel(const Formula& formula) {
  return HWY_DYNAMIC_DISPATCH(choose_element_kernel)(formula);
}

static bool kernels_enabled = true;

void disable_vector_kernels() {
  hwy::DisableTargets(~HWY_STATIC_TARGET);
  kernels_enabled = false;
}

bool vector_kernels_enabled() { return kernels_enabled; }

}  // namespace esesim
#endif
