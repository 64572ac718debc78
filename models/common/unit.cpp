#include "common/unit.hpp"

namespace esesim {

Unit::Unit(const sc_core::sc_module_name& name, const Clock& clock)
    : sc_module(name), clock_(clock) {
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

}  // namespace esesim
