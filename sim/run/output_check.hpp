#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "compile/difference.hpp"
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
  /// Takes one more output into the hash.
  void add_output(std::span<const std::byte> bytes, int fraction_bits);
};

/// The report's `check`. Without values, every key is null.
Json check_json(const std::optional<Check>& check);

}  // namespace esesim
