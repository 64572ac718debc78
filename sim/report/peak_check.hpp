#pragma once

#include "support/json_fwd.hpp"

namespace esesim {

/// Throws `SimulationFault` if a rate in the report of any engine is above what its hardware can
/// reach: GOPS, a place on a roofline, a memory's bandwidth, or a share of the time.
void require_rates_within_peaks(const Json& report);

}  // namespace esesim
