#pragma once

#include <string_view>
#include <systemc>

namespace esesim {

/// A period as the kernel's time, right to the picosecond. The kernel would round it silently to
/// its time resolution, so one that is too coarse for `what` throws `SimulationFault`.
sc_core::sc_time resolved_time(double ps, std::string_view what);

}  // namespace esesim
