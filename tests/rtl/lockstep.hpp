#pragma once

#include <map>
#include <string>

#include "rtl/test_case.hpp"

namespace esesim::test {

struct Verdict {
  std::string difference;      ///< the first, in words; empty if the two sides agreed throughout
  Cycle difference_cycle = 0;  ///< from the start of its product
  /// What the case exercised: "cycles", and how often each strobe and each PE state was seen.
  std::map<std::string, std::uint64_t> seen;
};

/// Runs a case on the SystemC units and on the Verilog side by side, in a process of its own, and
/// compares every probe and every accumulator after every cycle. A folded SystemC channel runs
/// beside one Verilog channel for each stream. At a product's end, the Verilog's sums are drained
/// and compared with the plain product.
Verdict run_lockstep(const TestCase& test);

}  // namespace esesim::test
