#pragma once

#include "compile/sparse_compiler.hpp"
#include "engines/sparse/export/export_folder.hpp"

namespace esesim {

/// Writes a test case for each matrix product: every PE's entries and pointers, an input and its
/// sums. Returns the manifest's `matrices`.
Json export_matrices(ExportFolder& folder, const Compiled& compiled, const sparse::Params& params);

}  // namespace esesim
