#pragma once

#include <cstdint>

#include "memory/params.hpp"

namespace esesim {

using DramClock = std::uint64_t;  ///< memory clock cycles

/// A speed grade's timings in clocks, under their JEDEC names, and the geometry of a rank.
struct Ddr3Timing {
  static constexpr unsigned banks = 8;
  static constexpr unsigned burst_clocks = 4;  ///< BL8, two transfers a clock

  explicit Ddr3Timing(const Ddr3Params& params);

  unsigned tck_ps = 0;
  unsigned cl = 0;
  unsigned cwl = 0;
  unsigned trcd = 0;
  unsigned trp = 0;
  unsigned tras = 0;
  unsigned trc = 0;
  unsigned trrd = 0;
  unsigned tfaw = 0;
  unsigned tccd = 4;
  unsigned twr = 0;
  unsigned twtr = 0;
  unsigned trtp = 0;
  unsigned trefi = 0;
  unsigned trfc = 0;

  unsigned burst_bytes = 0;
  unsigned row_bytes = 0;  ///< across all chips

  [[nodiscard]] double peak_gbs() const { return 1e3 * burst_bytes / (burst_clocks * tck_ps); }
};

}  // namespace esesim
