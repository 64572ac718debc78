#pragma once

#include <string>
#include <vector>

#include "config/design.hpp"
#include "cost/device.hpp"
#include "netlist/board_result.hpp"
#include "support/json_fwd.hpp"

namespace esesim {

/// `count` separate memories of one shape.
struct Ram {
  std::string name;  ///< RAMs of one name are reported together
  std::uint64_t count = 0;
  std::uint64_t depth = 0;
  std::uint64_t width = 0;       ///< bits
  std::uint64_t read_ports = 1;  ///< 1 or 2: the addresses that are read in one cycle

  [[nodiscard]] std::uint64_t bits() const { return count * depth * width; }
};

/// What an engine is built from.
struct Resources {
  std::uint64_t multipliers = 0;  ///< of up to 18 x 18 bits, which some devices pack two to a DSP
  std::uint64_t dsps = 0;         ///< further whole DSPs, as floating point takes
  std::vector<Ram> rams;
};

/// The blocks that the best shape takes; 0 for a RAM that goes to LUTs. Half a block is 0.5.
double ram_blocks(const Fpga& fpga, const Ram& ram);

/// Fills `report["cost"]`, for any engine: the fit on the design's FPGA, if it names one, and the
/// DRAM energy. What is not modelled is null. docs/costs.md defines each key.
void add_cost(Json& report, const Design& design, const Resources& resources,
              const BoardResult& board);

}  // namespace esesim
