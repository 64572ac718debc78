#pragma once

#include "support/yaml.hpp"
#include "workload/workload.hpp"

namespace esesim {

/// Whether a workload file has an input shape, or a layer that only a CNN has.
bool is_cnn_list(const Yaml& file);
/// Paths are relative to `folder`. `seed` is for synthetic biases.
Workload read_cnn_list(const Yaml& file, const Path& folder, unsigned seed);

}  // namespace esesim
