#include "workload/function.hpp"

#include <cmath>

namespace esesim {
namespace {

/// log(1 + e^x), by the series of atanh, whose argument here is at most a third.
float softplus_at(float x) {
  const float small = portable_exp(-std::abs(x));
  const float z = small / (2 + small);
  float series = 0;
  for (int odd = 15; odd > 0; odd -= 2) {
    series = series * z * z + 1 / static_cast<float>(odd);
  }
  return std::max(x, 0.0F) + 2 * z * series;
}

/// Abramowitz and Stegun's formula 7.1.26, which is as close as a float can be to 1.
float erf_at(float x) {
  const float t = 1 / (1 + 0.3275911F * std::abs(x));
  const float tail = 1.421413741F + t * (-1.453152027F + t * 1.061405429F);
  const float series = t * (0.254829592F + t * (-0.284496736F + t * tail));
  return std::copysign(1 - series * portable_exp(-x * x), x);
}

}  // namespace

float value_at(const Function& function, float x) {
  using Kind = Function::Kind;
  const float alpha = function.alpha;
  switch (function.kind) {
    case Kind::leaky_relu:
      return x < 0 ? alpha * x : x;
    case Kind::elu:
      return function.beta * (x < 0 ? alpha * (portable_exp(x) - 1) : x);
    case Kind::celu:
      return x < 0 ? alpha * (portable_exp(x / alpha) - 1) : x;
    case Kind::hard_sigmoid:
      return std::clamp(alpha * x + function.beta, 0.0F, 1.0F);
    case Kind::hard_swish:
      return x * std::clamp(x / 6 + 0.5F, 0.0F, 1.0F);
    case Kind::softplus:
      return softplus_at(x);
    case Kind::softsign:
      return x / (1 + std::abs(x));
    case Kind::swish:
      return x * value_at({Kind::sigmoid}, x);
    case Kind::mish:
      return x * value_at({Kind::tanh}, softplus_at(x));
    case Kind::erf:
      return erf_at(x);
    case Kind::gelu:
      return x / 2 * (1 + erf_at(x * 0.707106781F));
    case Kind::gelu_tanh:
      return x / 2 * (1 + value_at({Kind::tanh}, 0.797884561F * x * (1 + 0.044715F * x * x)));
    default:
      return with_function(function, [=](const auto& at) { return at(x); });
  }
}

}  // namespace esesim
