#pragma once

#include <memory>
#include <string>
#include <vector>

#include "support/files.hpp"
#include "workload/cnn.hpp"
#include "workload/interface.hpp"

namespace esesim {

/// What a design is given to run.
struct Workload {
  std::string name;
  Network network;  ///< empty for a CNN, until it is lowered for the sparse engine
  std::optional<Cnn> cnn;
  std::shared_ptr<const Interface> interface = std::make_shared<StreamInterface>();
  std::vector<Path> files;              ///< all that it was read from
  std::vector<std::string> host_notes;  ///< work that the host does, outside every cycle count
};

/// `source` is a preset's name or an absolute path, as `resolve_source` gives them. `seed` is for
/// synthetic biases; synthetic matrices are made when the network is compiled.
Workload load_workload(const std::string& source, unsigned seed);

}  // namespace esesim
