#pragma once

#include <optional>
#include <string>

#include "dense/params.hpp"
#include "memory/params.hpp"
#include "sparse/params.hpp"

namespace esesim {

enum class EngineKind : std::uint8_t { sparse, tiled, convolver };
enum class PruneMethod : std::uint8_t { balanced, magnitude };

struct Pruning {
  PruneMethod method = PruneMethod::balanced;
  std::optional<double> density;  ///< overrides every layer's own
};

/// A resolved design. The defaults are the ESE paper's.
struct Design {
  std::string name;  ///< the preset or file that it came from
  EngineKind engine = EngineKind::sparse;
  std::string workload = "ese-lstm1";  ///< a preset's name or an absolute path
  std::string device = "none";
  double clock_mhz = 200;
  unsigned seed = 1;
  sparse::Params sparse;
  dense::Params dense;
  bool ideal_memory = false;  ///< Data is then always on hand, and `dram` has no effect.
  DramParams dram;
  DmaParams port;
  HostLinkParams link;
  Pruning prune;
};

inline sparse::Setup sparse_setup(const Design& design) {
  return {design.sparse, design.clock_mhz, design.port, design.ideal_memory};
}

}  // namespace esesim
