#pragma once

#include "memory/dram_memory.hpp"

namespace esesim {

/// One rank of DDR3 as a TLM-2.0 target. DDR3 is the standard that `DramParams` starts with.
using Ddr3Memory = DramMemory;
using Ddr3Params = DramParams;

}  // namespace esesim
