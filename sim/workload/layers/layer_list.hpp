#pragma once

#include "support/yaml.hpp"
#include "workload/workload.hpp"

namespace esesim {

/// A workload file with `layers`. Paths are relative to `folder`, and `seed` is for synthetic
/// biases.
Workload read_layer_list(const Yaml& file, const Path& folder, unsigned seed);

}  // namespace esesim
