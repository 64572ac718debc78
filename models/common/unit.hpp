#pragma once

#include <string>
#include <systemc>
#include <utility>

#include "common/clock.hpp"
#include "common/probe.hpp"
#include "common/statistics.hpp"

namespace esesim {

/// What a unit did in a cycle, and so whether it wants the next one.
enum class Activity : std::uint8_t {
  worked,   ///< made progress
  stalled,  ///< made none, and will look again
  done,     ///< made progress, and now sleeps until it is woken
  idle,     ///< made none, and now sleeps until it is woken
};

/// A clocked hardware unit: an `SC_METHOD` calls `tick` at every edge while the unit is awake.
class Unit : public sc_core::sc_module, public Probed, public Counting {
 public:
  /// A sleeping unit ticks again from the next edge.
  void wake() {
    if (asleep_) {
      asleep_ = false;
      alarm_.notify(clock_.until_next_edge());
    }
  }

  /// For the watchdog: what holds this unit up, or nothing if it has no work.
  [[nodiscard]] virtual std::string waiting_for() const { return {}; }
  /// Whether the unit has made progress since the last call.
  bool take_progress() { return std::exchange(progressed_, false); }

 protected:
  /// The unit stands for `copies` of its hardware that do the same in every cycle.
  Unit(const sc_core::sc_module_name& name, const Clock& clock, std::size_t copies = 1);

  virtual Activity tick() = 0;
  [[nodiscard]] const Clock& clock() const { return clock_; }

 private:
  SC_HAS_PROCESS(Unit);
  void on_edge();

  const Clock& clock_;
  bool asleep_ = false;
  bool progressed_ = false;
  sc_core::sc_event alarm_;
};

/// Merges the counters of all units in or below `module`, as they stand at cycle `end`.
Statistics collect_statistics(sc_core::sc_module& module, Cycle end);

}  // namespace esesim
