#pragma once

#include <string>

#include "memory/dram_spec.hpp"

namespace esesim {

/// What a DRAM controller counts.
struct DramCounters {
  std::uint64_t read_bursts = 0;
  std::uint64_t write_bursts = 0;
  std::uint64_t row_hits = 0;    ///< bursts that found their row open
  std::uint64_t row_misses = 0;  ///< bursts for which a row was opened
  std::uint64_t activates = 0;
  std::uint64_t refreshes = 0;
  DramClock open_clocks = 0;    ///< clocks in which some bank had a row open
  DramClock closed_clocks = 0;  ///< clocks in which every bank was closed

  [[nodiscard]] std::uint64_t bursts() const { return read_bursts + write_bursts; }
  [[nodiscard]] double row_hit_percent() const;
};

/// What one memory did in a run, in terms that need no knowledge of its standard.
struct MemoryStats {
  std::string standard;  ///< as messages name it
  std::string grade;
  DramCounters counts;
  std::uint64_t bytes = 0;  ///< that crossed the data bus, in whole bursts
  double elapsed_ns = 0;    ///< since the first request
  double peak_gbs = 0;
  /// The chips' standby for all that time, and what each command draws above it. I/O and
  /// termination are not modelled.
  double energy_uj = 0;
};

MemoryStats memory_stats(const DramSpec& spec, const DramCounters& counts);

}  // namespace esesim
