#pragma once

#include <deque>
#include <vector>

#include "netlist/board_result.hpp"

namespace esesim {

/// The words that the memory ports have moved as a run goes on, in bounded memory: closely for the
/// latest cycles, which hold the last step, and evenly for the whole run.
class PortTraffic {
 public:
  /// Words so far: for each port, those read and then those written.
  using Counts = std::vector<std::uint64_t>;
  static constexpr Cycle interval = 8;

  /// Call it every `interval` cycles, and at the end.
  void note(Cycle cycle, const Counts& counts);
  /// Words a cycle, in the order of `Counts`, between two cycles.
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

std::unique_ptr<Observer> watch_ports(Board& board, PortTraffic& traffic);

}  // namespace esesim
