#pragma once

#include <span>
#include <string>
#include <vector>

#include "memory/dram_device.hpp"

namespace esesim::test {

/// A part's timings in clocks, written out apart from the model's own table.
struct DataSheet {
  DramParams params;
  unsigned tck_ps, cl, trcd, trp, cwl, tras, trc, trrd, tfaw, tccd, twr, twtr, trtp, trefi, trfc;
};

/// Every grade, with every density and width of chip, and so both page sizes.
std::vector<DataSheet> data_sheets();

/// The first rule that a stream of commands breaks, or nothing. It looks back over the stream
/// itself, and shares no logic with `DramDevice`.
std::string broken_rule(const DataSheet& sheet, std::span<const DramCommand> commands);

}  // namespace esesim::test
