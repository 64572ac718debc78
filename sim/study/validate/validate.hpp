#pragma once

#include <functional>

#include "study/validate/validate_points.hpp"
#include "support/json_fwd.hpp"

namespace esesim {

enum class Verdict : std::uint8_t { ok, known_miss, miss, unchecked };

struct PointOutcome {
  const PublishedPoint* point = nullptr;
  double published = 0;  ///< of the point's values, the nearest
  double simulated = 0;
  double error = 0;  ///< in percent or in points, as its group has it
  Verdict verdict = Verdict::unchecked;
};

struct GroupOutcome {
  const PublishedGroup* group = nullptr;
  std::vector<PointOutcome> points;
  std::optional<double> mean_error;  ///< absolute, over the points that were checked
  bool average_ok = true;
};

/// Refers to the groups that it was made from.
struct Validation {
  std::vector<GroupOutcome> groups;
  std::size_t runs = 0;

  [[nodiscard]] std::size_t count(Verdict verdict) const;
  [[nodiscard]] std::size_t missed_averages() const;
  /// Every miss is a known one, within its bound.
  [[nodiscard]] bool passed() const { return count(Verdict::miss) + missed_averages() == 0; }
};

/// Simulates each distinct experiment once, `parallel` at a time, and judges every point.
Validation validate(const std::vector<PublishedGroup>& groups, std::size_t parallel,
                    const std::function<void(double)>& on_progress);

Json validation_json(const Validation& validation);

}  // namespace esesim
