#pragma once

#include <boost/random/taus88.hpp>
#include <optional>
#include <vector>

#include "memory/ddr3_controller.hpp"
#include "memory/memory_target.hpp"

namespace esesim {

/// A DDR3 rank and its controller as a TLM-2.0 target, on its own clock. A transaction may span
/// many bursts and rows; its response comes when the last of its data has crossed the bus.
///
/// The clock and the refresh timer start with the first timed request, so cycle counts do not
/// depend on how long loading took. The module wakes only when a response could be due.
class Ddr3Memory : public MemoryTarget {
 public:
  Ddr3Memory(const sc_core::sc_module_name& name, const Ddr3Params& params);

  /// Calls `watcher` at the simulated time of every command from now on. This costs events and
  /// moves no count.
  void watch_commands(std::function<void(const DramCommand&)> watcher);

  [[nodiscard]] const Ddr3Timing& timing() const { return controller_.timing(); }
  /// Its open rows are the present ones only while commands are watched.
  [[nodiscard]] const Ddr3Device& device() const { return controller_.device(); }
  /// Up to the present, with any refreshes since the last request.
  [[nodiscard]] Ddr3Counters counters();

 private:
  struct InFlight {
    Transaction transaction;
    std::size_t rows_left = 0;
  };

  void catch_up() override;
  [[nodiscard]] bool has_room(const Payload& payload) const override;
  void accept(const Transaction& transaction) override;
  [[nodiscard]] std::uint64_t next_deadline(bool refusing) const override;
  void served(std::uint32_t tag, DramClock end);

  Ddr3Controller controller_;
  std::uint64_t tck_;  ///< in the kernel's units, as are the next two
  std::uint64_t jitter_;
  std::optional<std::uint64_t> origin_;
  boost::random::taus88 random_;
  std::vector<InFlight> in_flight_;  ///< by tag
  std::vector<std::uint32_t> free_tags_;
};

}  // namespace esesim
