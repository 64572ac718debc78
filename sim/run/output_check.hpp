#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "compile/compiled_values.hpp"
#include "graph/difference.hpp"
#include "support/json_fwd.hpp"

namespace esesim {

/// A trained model with more error than this is taken to have lost its answers.
inline constexpr double most_error_percent = 5;

/// How a run's outputs compare with the references.
struct Check {
  bool synthetic_weights = false;
  bool bit_exact = false;
  Difference error;           ///< against the float model with the same pruning
  Difference unpruned_error;  ///< against the float model as it was loaded
  std::uint64_t saturations = 0;
  std::string output_hash;
  std::string worst_loss;  ///< a sentence, which is needed only if the answers are not kept

  /// Synthetic weights have no answers to lose.
  [[nodiscard]] bool keeps_answers() const {
    return synthetic_weights || unpruned_error.percent() <= most_error_percent;
  }
};

/// The design's keys that would shrink each kind of loss.
struct PrecisionKeys {
  std::string weights;
  std::string rounding;
  std::string table;
};

/// Holds the `outputs` that the hardware left in memory to both references. `Number` is `Value`,
/// or `float` for hardware in float32. `saturations` counts the reference's and the inputs'.
template <class Number>
Check check_outputs(CompiledValues& compiled, const Stimulus& stimulus,
                    const SequenceValues<Number>& outputs, const PrecisionKeys& keys);

/// The report's `check`. Without values, every key is null.
Json check_json(const std::optional<Check>& check);

}  // namespace esesim
