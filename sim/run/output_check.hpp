#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "compile/compiled_values.hpp"
#include "graph/difference.hpp"

namespace esesim {

/// A trained model with more error than this is taken to have lost its answers.
inline constexpr double max_error_percent = 5;

/// How a run's outputs compare with the references.
struct Check {
  bool bit_exact = false;
  Difference error;           ///< against the float model with the same pruning
  Difference unpruned_error;  ///< against the float model as it was loaded
  std::uint64_t saturations = 0;
  std::string output_hash;
  std::optional<std::string> warning;  ///< It is there if the model has lost its answers.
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

}  // namespace esesim
