#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>

namespace esesim {

/// How far some values lie from the exact ones that they stand for.
struct Difference {
  double largest = 0;  ///< of the errors' magnitudes
  double sum = 0;      ///< of the errors' magnitudes
  double squared_errors = 0;
  double squared_exact = 0;
  std::size_t count = 0;

  void add(double found, double exact) {
    const double error = std::abs(found - exact);
    *this += {error, error, error * error, exact * exact, 1};
  }
  Difference& operator+=(const Difference& other) {
    largest = std::max(largest, other.largest);
    sum += other.sum;
    squared_errors += other.squared_errors;
    squared_exact += other.squared_exact;
    count += other.count;
    return *this;
  }

  [[nodiscard]] double mean() const { return count == 0 ? 0 : sum / static_cast<double>(count); }
  /// 100 x the RMS error over the RMS exact value. Where every exact value is zero, whatever else
  /// was found is all error.
  [[nodiscard]] double percent() const {
    if (squared_exact == 0) {
      return squared_errors == 0 ? 0 : 100;
    }
    return 100 * std::sqrt(squared_errors / squared_exact);
  }
};

inline Difference difference(std::span<const float> found, std::span<const float> exact) {
  Difference total;
  for (std::size_t i = 0; i < exact.size(); ++i) {
    total.add(found[i], exact[i]);
  }
  return total;
}

}  // namespace esesim
