#pragma once

#include <cstddef>
#include <cstdint>
#include <stdexcept>

namespace esesim {

using Cycle = std::uint64_t;    ///< accelerator clock cycles
using Address = std::uint64_t;  ///< in bytes
using Value = std::int16_t;     ///< one fixed-point element of a vector

/// The simulation is at fault: a deadlock, a broken sum or a misused part.
class SimulationFault : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

inline void require(bool holds, const char* fault) {
  if (!holds) [[unlikely]] {
    throw SimulationFault(fault);
  }
}

constexpr std::uint64_t ceil_div(std::uint64_t value, std::uint64_t divisor) {
  return (value + divisor - 1) / divisor;
}

constexpr std::uint64_t round_up(std::uint64_t value, std::uint64_t multiple) {
  return ceil_div(value, multiple) * multiple;
}

}  // namespace esesim
