#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "support/json_fwd.hpp"

namespace esesim {

/// The absolute error of a run's outputs against a float reference.
struct OutputError {
  double largest = 0;
  double sum = 0;
  std::size_t count = 0;

  void add(double their_largest, double their_sum, std::size_t their_count);
};

/// How a run's outputs compare with the references.
struct Check {
  bool bit_exact = false;
  OutputError error;
  OutputError unpruned_error;
  std::uint64_t saturations = 0;
  std::string output_hash;

  /// Takes one more output into the hash.
  void add_output(std::span<const std::byte> bytes, int fraction_bits);
};

/// The report's `check`. Without values, every key is null.
Json check_json(const std::optional<Check>& check);

}  // namespace esesim
