#pragma once

#include "memory/ddr3_controller.hpp"

namespace esesim {

/// The energy of one rank's chips, from the currents in configs/costs/ddr3.yaml: standby for all
/// the time, and what each command draws above it. I/O and termination are not modelled.
double dram_energy_uj(const Ddr3Params& params, const Ddr3Counters& counts);

}  // namespace esesim
