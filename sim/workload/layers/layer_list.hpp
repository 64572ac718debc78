#pragma once

#include "support/yaml.hpp"
#include "workload/workload.hpp"

namespace esesim {

/// A workload file with `layers` of the recurrent and FC kinds. Paths are relative to `folder`.
Workload read_layer_list(const Yaml& file, const Path& folder, unsigned seed);

/// The function that a YAML value names.
Function read_function(const Yaml& name);

}  // namespace esesim
