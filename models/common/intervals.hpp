#pragma once

#include "common/types.hpp"

namespace esesim {

/// Adds up the time between events that come in series, such as the ends of a stream's steps. The
/// time before the first event of a series is not counted.
class Intervals {
 public:
  void note(bool starts_series, Cycle now) {
    if (!starts_series) {
      cycles_ += now - last_;
      ++count_;
    }
    last_ = now;
  }

  /// In cycles; 0 if no series had two events.
  [[nodiscard]] double mean() const {
    return count_ > 0 ? static_cast<double>(cycles_) / static_cast<double>(count_) : 0;
  }

 private:
  Cycle last_ = 0;
  Cycle cycles_ = 0;
  std::uint64_t count_ = 0;
};

}  // namespace esesim
