#pragma once

#include "compile/compiled_values.hpp"

namespace esesim {

/// The tensor whose own error, relative to its values, is the largest in a run.
struct WorstLoss {
  enum class Cause : std::uint8_t { pruning, weights, saturation, rounding, table };

  std::string tensor;
  Cause cause = Cause::rounding;
  double percent = 0;
};

/// Runs the hardware's reference again, and redoes each node in float on the very operands that the
/// hardware had. A tensor is thus charged with its own error, and with none from upstream.
WorstLoss find_worst_loss(const CompiledValues& compiled, const Stimulus& stimulus);

}  // namespace esesim
