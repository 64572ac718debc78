#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <limits>
#include <string>
#include <vector>

namespace esesim {

/// An activation function. `clip` is exact in hardware; every other kind is a table.
struct Function {
  enum class Kind : std::uint8_t {
    clip,
    sigmoid,
    tanh,
    leaky_relu,    ///< alpha x below zero
    elu,           ///< beta x above zero, and beta alpha (e^x - 1) below
    celu,          ///< alpha (e^(x / alpha) - 1) below zero
    hard_sigmoid,  ///< alpha x + beta, held between 0 and 1
    hard_swish,
    softplus,
    softsign,
    swish,
    mish,
    erf,
    gelu,
    gelu_tanh,
  };

  Kind kind = Kind::clip;
  float alpha = -std::numeric_limits<float>::infinity();  ///< for `clip`, the lower bound
  float beta = std::numeric_limits<float>::infinity();    ///< and the upper

  static constexpr Function identity() { return {}; }
  static constexpr Function relu() { return {Kind::clip, 0}; }
  bool operator==(const Function&) const = default;
};

/// e^x in plain float arithmetic, so that scales and tables do not hang on a maths library.
inline float portable_exp(float x) {
  constexpr float rounder = 0x1.8p23F;
  x = x < -87.0F ? -87.0F : x;
  x = x > 87.0F ? 87.0F : x;
  const float twos = (x * 1.44269504F + rounder) - rounder;
  const float r = (x - twos * 0.693359375F) + twos * 2.12194440e-4F;
  const float tail = 1.0F / 24 + r * (1.0F / 120 + r * (1.0F / 720));
  const float series = 1 + r * (1 + r * (0.5F + r * (1.0F / 6 + r * tail)));
  return series * std::bit_cast<float>((static_cast<std::int32_t>(twos) + 127) << 23);
}

/// Any function at one point, in the same plain arithmetic.
float value_at(const Function& function, float x);

/// Calls `use` with `function` as a callable from float to float. The choice is made outside the
/// caller's loop, which can then be vectorised.
template <class Use>
[[gnu::always_inline]] inline auto with_function(const Function& function, const Use& use) {
  const float alpha = function.alpha;
  const float beta = function.beta;
  switch (function.kind) {
    case Function::Kind::sigmoid:
      return use([](float x) { return 1 / (1 + portable_exp(-x)); });
    case Function::Kind::tanh:
      return use([](float x) { return 2 / (1 + portable_exp(-2 * x)) - 1; });
    case Function::Kind::clip:
      return use([=](float x) { return std::min(std::max(x, alpha), beta); });
    default:
      return use([=](float x) { return value_at(function, x); });
  }
}

/// The activations that a layer list can name.
inline const std::vector<std::pair<std::string, Function>>& named_functions() {
  static const std::vector<std::pair<std::string, Function>> functions = {
      {"none", Function::identity()},          {"relu", Function::relu()},
      {"relu6", {Function::Kind::clip, 0, 6}}, {"sigmoid", {Function::Kind::sigmoid}},
      {"tanh", {Function::Kind::tanh}},
  };
  return functions;
}

}  // namespace esesim
