#pragma once

#include <cstdint>
#include <string>

#include "support/files.hpp"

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

}  // namespace esesim
