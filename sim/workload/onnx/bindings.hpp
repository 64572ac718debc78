#pragma once

#include "support/yaml.hpp"
#include "workload/onnx/model.hpp"

namespace esesim::importer {

/// Applies a workload file's `constants`, `inputs`, `state` and `outputs` to its graph. Paths are
/// relative to `folder`.
void apply_bindings(const Yaml& file, const Path& folder, Model& model);

}  // namespace esesim::importer
