#pragma once

#include <optional>
#include <vector>

#include "config/design.hpp"
#include "netlist/board_result.hpp"
#include "run/advice.hpp"

namespace esesim {

/// The things that each cap the bytes a cycle between a DMA and its DRAM: the port, the bus, the
/// words in flight, the controller's queue, and whatever an engine adds. Raising one helps only if
/// it is the lowest. These are rough figures for choosing advice; no cycle count comes from them.
class MemoryLimits {
 public:
  MemoryLimits(const Design& design, const BoardResult& board);

  /// A cap of `bytes_per_cycle`, which setting `key` to `value` raises by `factor`.
  /// A value past the key's range leaves the cap where it is.
  void add(double bytes_per_cycle, std::string key, double value, double factor);
  /// A buffer that asks for more only when a half of `half_bytes` is free.
  void add_buffer(double half_bytes, std::string key, unsigned size);

  /// The bytes of the busiest memory.
  [[nodiscard]] double bytes() const { return bytes_; }
  [[nodiscard]] double bytes_per_cycle() const;
  /// The share of the run for which the busiest memory's bus or port was moving data.
  [[nodiscard]] double busy_share() const { return busy_share_; }
  /// Raises the lowest caps, for a run that waited so many cycles.
  [[nodiscard]] Remedy remedy(double waited_cycles) const;

 private:
  struct Limit {
    double bytes_per_cycle;
    std::string key;
    std::optional<double> value;  ///< empty if the key can go no further
    double factor;
  };

  std::vector<Limit> limits_;
  double bytes_ = 0;
  double busy_share_ = 0;
  double latency_cycles_ = 0;
};

}  // namespace esesim
