#pragma once

#include <array>

#include "engines/sparse/sparse_engine.hpp"

namespace esesim::sparse {

/// The kinds of unit for which a chip process gives area and power.
struct Process {
  enum Kind : std::uint8_t {
    act_queue,
    ptr_read,
    spmat_read,
    arithmetic,
    activations,
    nonzero_detect
  };
  static constexpr std::array kind_names = {"act_queue",  "ptr_read",    "spmat_read",
                                            "arithmetic", "activations", "nonzero_detect"};
  static constexpr std::size_t kinds = kind_names.size();
};

/// The parts of a sparse design, built for one program. docs/costs.md gives the rules.
struct Inventory {
  Resources resources;
  std::vector<SramFit> srams;
  std::array<std::uint64_t, Process::kinds> sizes = {};  ///< bits, multipliers or nodes
  std::uint64_t weight_copies = 1;  ///< channels in lockstep read one set of weight memories
};

Inventory take_inventory(const Design& design, const Compiled& compiled);

/// The elements of each buffer that one channel needs for a network's vectors, largest first.
///
/// A vector holds a buffer from the phase that writes it to the last that reads it, and state holds
/// one all the time. A vector that only passes down the chain within one phase needs none.
std::vector<std::uint64_t> vector_buffers(const Graph& network);

}  // namespace esesim::sparse
