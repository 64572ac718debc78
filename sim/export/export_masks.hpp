#pragma once

#include "export/export_folder.hpp"
#include "workload/network.hpp"

namespace esesim {

/// Writes `masks.npz`: for each tensor that the matrices came from, true where a weight was kept.
/// Returns the manifest's `masks`.
Json export_masks(ExportFolder& folder, const Network& original, const Network& pruned);

}  // namespace esesim
