#pragma once

#include "compile/sparse_compiler.hpp"
#include "engines/sparse/export/export_folder.hpp"
#include "run/run.hpp"

namespace esesim {

inline constexpr int export_version = 1;

/// Writes all that a test bench or a training script needs of a compiled job, as docs/export.md
/// describes it. Returns the manifest, which the caller commits.
Json export_job(ExportFolder& folder, const Job& job, const Compiled& compiled);

/// Writes `masks.npz`, which is true where a weight was kept, for each tensor that the matrices
/// came from. Returns the manifest's `masks`.
Json export_masks(ExportFolder& folder, std::vector<Matrix> matrices);

/// Writes a test case for each matrix product: every PE's share of the weights, an input and its
/// sums. Returns the manifest's `matrices`.
Json export_matrices(ExportFolder& folder, const Compiled& compiled, const sparse::Setup& setup);

}  // namespace esesim
