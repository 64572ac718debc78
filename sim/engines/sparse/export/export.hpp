#pragma once

#include "compile/sparse_compiler.hpp"
#include "engines/sparse/export/export_folder.hpp"
#include "run/run.hpp"

namespace esesim {

inline constexpr int export_version = 1;

/// Writes all that a test bench or a training script needs of a compiled job, as docs/export.md
/// describes it. Returns the manifest, which the caller commits.
Json export_job(ExportFolder& folder, const Job& job, const Compiled& compiled);

}  // namespace esesim
