#pragma once

#include <cmath>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <utility>

#include "compile/difference.hpp"

namespace esesim {

/// Finds where a fixed-point run lost its precision. Each operation is redone in float on the very
/// operands that the hardware had, so a tensor is charged with its own error and none from
/// upstream.
class Losses {
 public:
  enum class Cause : std::uint8_t { pruning, weights, saturation, rounding, table };

  /// Adds `found` x 2^-`fraction_bits` against `exact`.
  template <class Found>
  void compare(const std::string& name, Cause cause, std::span<const Found> found,
               int fraction_bits, std::span<const float> exact) {
    const double step = std::ldexp(1.0, -fraction_bits);
    Difference error;
    for (std::size_t i = 0; i < exact.size(); ++i) {
      error.add(found[i] * step, exact[i]);
    }
    errors_[{name, cause}] += error;
  }

  /// Saturates and rounds `values` as a fixed-point format does, and notes what each step loses.
  void round(const std::string& name, std::span<float> values, int fraction_bits,
             std::int32_t limit);

  /// The design's keys that would shrink a loss, which differ by engine.
  struct Keys {
    std::string weights;
    std::string rounding;
    std::string table;
  };
  /// Names the tensor with the largest relative error, its cause and the key to try.
  [[nodiscard]] std::string worst(const Keys& keys) const;

 private:
  std::map<std::pair<std::string, Cause>, Difference> errors_;
};

}  // namespace esesim
