#pragma once

#include <string>
#include <vector>

#include "netlist/sparse_netlist.hpp"

namespace esesim {

/// Where a sparse run's time went, as the average PE saw it.
struct Bottleneck {
  struct Share {
    std::string name;
    double percent = 0;
  };
  std::vector<Share> shares;  ///< they add up to 100
  std::string text;           ///< the largest losses, and the keys that would shrink them
};

Bottleneck find_bottleneck(const Design& design, const SparseResult& result);

}  // namespace esesim
