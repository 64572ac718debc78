#include "common/unit.hpp"

namespace esesim {

Unit::Unit(const sc_core::sc_module_name& name, const Clock& clock, std::size_t copies)
    : sc_module(name), Counting(copies), clock_(clock) {
  SC_METHOD(on_edge);
  sensitive << clock.edge();
  dont_initialize();
}

void Unit::on_edge() {
  const Activity activity = tick();
  progressed_ |= activity == Activity::worked || activity == Activity::done;
  if (activity == Activity::done || activity == Activity::idle) {
    asleep_ = true;
    next_trigger(alarm_);
  }
}

Statistics collect_statistics(sc_core::sc_module& module, Cycle end) {
  Statistics statistics;
  for (Unit* unit : find_objects<Unit>({&module})) {
    unit->count_until(end);
    unit->merge_into(statistics);
  }
  return statistics;
}

}  // namespace esesim
