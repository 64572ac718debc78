#pragma once

#include <ctime>

namespace esesim {

/// The CPU time that this process has used.
inline double process_seconds() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

/// CPU time since the stopwatch was made.
class Stopwatch {
 public:
  [[nodiscard]] double seconds() const { return process_seconds() - start_; }

 private:
  double start_ = process_seconds();
};

}  // namespace esesim
