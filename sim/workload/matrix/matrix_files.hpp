#pragma once

#include "support/files.hpp"
#include "workload/sparse_matrix.hpp"

/// Readers of sparse matrices. Memory follows the file's size, whatever its header says.
namespace esesim {

inline constexpr std::uint64_t most_matrix_file_bytes = std::uint64_t{1} << 32U;

/// Matrix Market, in coordinate or array form. Symmetry is expanded, repeated entries are summed,
/// zeros are dropped, and a pattern's entries are 1.
SparseMatrix read_matrix_market(const Path& path);

/// The Deep Learning Matrix Collection's format. It holds a pattern, so the values are seeded.
SparseMatrix read_smtx(const Path& path, unsigned seed);

}  // namespace esesim
