#include "common/resolved_time.hpp"

#include <fmt/core.h>

#include <cmath>

#include "common/types.hpp"

namespace esesim {

sc_core::sc_time resolved_time(double ps, std::string_view what) {
  const sc_core::sc_time time(ps, sc_core::SC_PS);
  if (std::abs(time.to_seconds() * 1e12 - ps) >= 1) {
    throw SimulationFault(fmt::format(
        "{} is {:g} ns, which a time resolution of {} makes {}; call "
        "sc_set_time_resolution(1, SC_PS)",
        what, ps / 1e3, sc_core::sc_get_time_resolution().to_string(), time.to_string()));
  }
  return time;
}

}  // namespace esesim
