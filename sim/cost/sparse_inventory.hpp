#pragma once

#include "compile/sparse_compiler.hpp"
#include "cost/cost.hpp"

namespace esesim {

/// One of a PE's own memories: what the workload needs of it, and what the design gives it.
struct SramFit {
  std::string name;
  std::uint64_t needed_bits = 0;
  unsigned kib = 0;  ///< 0: as much as is needed

  [[nodiscard]] std::uint64_t built_bits() const {
    return kib > 0 ? std::uint64_t{kib} * 8192 : needed_bits;
  }
};

/// The parts of a sparse design, built for one program. docs/costs.md gives the rules.
struct SparseInventory {
  Resources resources;
  std::vector<SramFit> srams;
  std::array<std::uint64_t, Process::kinds> sizes = {};  ///< in the process's terms
  std::uint64_t weight_copies = 1;  ///< channels in lockstep read one set of weight memories
};

SparseInventory take_inventory(const Design& design, const Compiled& compiled);

}  // namespace esesim
