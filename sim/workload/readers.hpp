#pragma once

#include <cstdint>
#include <string>

#include "support/files.hpp"
#include "support/yaml.hpp"
#include "workload/workload.hpp"

namespace esesim {

enum class WorkloadFormat : std::uint8_t {
  yaml,
  onnx,
  checkpoint,
  matrix_market,
  smtx,
  matrix_archive,
  scipy_matrix,
  dense_matrix,
  topology
};

/// By the extension, in any letter case; a `.npz` also by what it holds. Presets and all other
/// files are YAML.
WorkloadFormat workload_format(const std::string& source);

/// If the extension is that of a known format that is not read, refuses with the way to convert it.
void refuse_foreign_format(const Path& path);

/// A workload file with `layers`. Paths are relative to `folder`, and `seed` is for synthetic
/// biases.
Workload read_layer_list(const Yaml& file, const Path& folder, unsigned seed);

/// A SCALE-Sim topology: convolutions or matrix products that do not chain, with synthetic weights.
Workload read_topology(const Path& path);

/// An ONNX file as it is.
Workload read_onnx_file(const Path& path);
/// A workload file with an `onnx` key. Paths are relative to `folder`.
Workload read_onnx_workload(const Yaml& file, const Path& folder);

}  // namespace esesim
