#pragma once

namespace esesim {

/// Runs the SystemC kernel until it is paused or has nothing left to do, and returns the CPU
/// seconds that it took. Any SystemC warning or error becomes a `SimulationFault`; an exception
/// from a module comes out as it was thrown.
double run_kernel();

}  // namespace esesim
