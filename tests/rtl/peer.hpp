#pragma once

#include <cstdint>

namespace esesim::test {

struct PeerRun {
  std::uint64_t pe_cycles = 0;
  double cpu_s = 0;  ///< of the products alone, without loading the RAMs
};

/// Runs the Verilog channel alone under Verilator, built for speed and with no observer: 32 PEs,
/// depth 8, and `products` times a 1,024 x 512 matrix of density 10.5%, with all data on hand. A
/// product is about 2,000 cycles. Throws `SimulationFault` if the sums come out wrong.
///
/// It does not use SystemC, so any process may call it, any number of times.
PeerRun run_rtl_peer(unsigned products = 100);

}  // namespace esesim::test
