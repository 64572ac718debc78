#pragma once

namespace esesim::bench {

/// CPU seconds for the arithmetic of one step of the ESE paper's layer, with no timing: its entries
/// in the accelerator's order, 16-bit weights and inputs, 32-bit sums, 32 streams innermost, in the
/// widest vectors that the CPU has.
double bare_step_seconds();

}  // namespace esesim::bench
