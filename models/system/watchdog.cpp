#include "system/watchdog.hpp"

#include <fmt/core.h>

#include "common/hierarchy.hpp"

namespace esesim {

Watchdog::Watchdog(const sc_core::sc_module_name& name, Accelerator& accelerator)
    : sc_module(name), accelerator_(accelerator), units_(find_objects<Unit>({&accelerator})) {
  SC_METHOD(look);
  sensitive << accelerator.clock().edge();
  dont_initialize();
}

void Watchdog::look() {
  const Clock& clock = accelerator_.clock();
  const sc_core::sc_time interval = clock.period() * 8192;
  const sc_core::sc_time patience(1, sc_core::SC_MS);  // far beyond any wait for memory
  if (!clock.running()) {
    return;  // until its next edge
  }
  bool progressed = false;
  for (Unit* unit : units_) {
    progressed |= unit->take_progress();
  }
  if (progressed) {
    standstill_ = sc_core::SC_ZERO_TIME;
  } else if (standstill_ += interval; standstill_ > std::max(patience, interval * 2)) {
    throw SimulationFault(explain());
  }
  if (on_progress) {
    on_progress(accelerator_.progress());
  }
  next_trigger(interval);
}

std::string Watchdog::explain() const {
  constexpr std::size_t most_lines = 16;
  std::string text = fmt::format("deadlock before cycle {}:", accelerator_.clock().cycle());
  std::size_t waiting = 0;
  for (const Unit* unit : units_) {
    if (const std::string cause = unit->waiting_for(); !cause.empty() && ++waiting <= most_lines) {
      text += fmt::format("\n  {} waits for {}", unit->name(), cause);
    }
  }
  return waiting > most_lines ? fmt::format("{}\n  and {} more", text, waiting - most_lines) : text;
}

}  // namespace esesim
