#pragma once

#include <deque>
#include <vector>

#include "common/types.hpp"

namespace esesim {

/// Some rising counts as a run goes on, in bounded memory: closely for the latest cycles, which
/// hold the last step, and evenly for the whole run.
class CountHistory {
 public:
  using Counts = std::vector<std::uint64_t>;
  static constexpr Cycle interval = 8;

  /// Call it for cycle 0, every `interval` cycles after, and at the end.
  void note(Cycle cycle, const Counts& counts);
  /// By how much each count rose in a cycle, between two cycles.
  [[nodiscard]] std::vector<double> rates(Cycle from, Cycle to) const;

 private:
  struct Sample {
    Cycle cycle = 0;
    Counts counts;
  };

  [[nodiscard]] double count_at(Cycle cycle, std::size_t index) const;

  std::deque<Sample> recent_;
  std::deque<Sample> whole_;
  Cycle whole_interval_ = interval;
};

}  // namespace esesim
