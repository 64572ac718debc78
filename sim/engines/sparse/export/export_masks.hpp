#pragma once

#include "engines/sparse/export/export_folder.hpp"
#include "graph/graph.hpp"

namespace esesim {

/// Writes `masks.npz`: for each tensor that the matrices came from, true where a weight was kept.
/// Returns the manifest's `masks`.
Json export_masks(ExportFolder& folder, std::vector<Matrix> matrices);

}  // namespace esesim
