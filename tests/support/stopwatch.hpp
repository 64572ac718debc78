#pragma once

#include "support/process_pool.hpp"

namespace esesim {

/// CPU time since the stopwatch was made.
class Stopwatch {
 public:
  [[nodiscard]] double seconds() const { return process_seconds() - start_; }

 private:
  double start_ = process_seconds();
};

}  // namespace esesim
