#pragma once

#include <optional>
#include <string>
#include <vector>

#include "support/json.hpp"

namespace esesim::test {

using Settings = std::vector<std::string>;

/// A small workload on a design, as a user would give them.
struct Trial {
  std::string design;
  Settings settings;
  std::string workload;     ///< the text of a YAML file
  bool takes_steps = true;  ///< false for a CNN on the sparse engine

  /// A shell line that repeats the trial.
  [[nodiscard]] std::string text() const;
  /// The report, with `more` set last. Null if the design cannot run the workload.
  [[nodiscard]] Json report(std::optional<std::size_t> steps = {}, const Settings& more = {}) const;
};

Trial random_sparse_trial(unsigned seed);
Trial random_dense_trial(unsigned seed);

/// `count` seeds from 0. `ESESIM_FIRST_SEED` and `ESESIM_RANDOM_CASES` choose others.
std::vector<unsigned> trial_seeds(unsigned count);

}  // namespace esesim::test
