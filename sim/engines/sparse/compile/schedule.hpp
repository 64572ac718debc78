#pragma once

#include <optional>

#include "graph/graph.hpp"
#include "sparse/program.hpp"

namespace esesim {

/// The nodes of a loop that share a phase, by their index.
struct PhasePlan {
  struct Slot {
    std::size_t node = 0;
    std::uint32_t follows = 0;  ///< a bit for each earlier stage that it may not overtake
  };
  std::vector<std::size_t> loads;
  std::optional<std::size_t> product;
  /// The node in each stage of the vector chain. Assemble has the product of the phase before.
  std::array<std::optional<Slot>, sparse::stages> vector;
  std::vector<std::size_t> stores;
  std::size_t lead = 0;  ///< the node whose state and layer the phase's cycles are charged to
};

/// Packs a loop's nodes into phases, in order: each goes into the first phase, from that of the
/// node before, in which its unit is free and its operands are ready or come from earlier in the
/// chain.
std::vector<PhasePlan> schedule(std::span<const Node> nodes);

}  // namespace esesim
