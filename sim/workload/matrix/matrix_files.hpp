#pragma once

#include <string>

#include "graph/sparse_matrix.hpp"
#include "support/files.hpp"

/// Readers of sparse matrices. Memory follows the file's size, whatever its header says. Text
/// files may be compressed, and `member` names one within an archive.
namespace esesim {

inline constexpr std::uint64_t most_matrix_file_bytes = std::uint64_t{1} << 32U;

/// Matrix Market, in coordinate or array form. Symmetry is expanded, repeated entries are summed,
/// zeros are dropped, and a pattern's entries are 1.
SparseMatrix read_matrix_market(const Path& path, const std::string& member = "");

/// The Deep Learning Matrix Collection's format. It holds a pattern, so the values are seeded.
SparseMatrix read_smtx(const Path& path, unsigned seed, const std::string& member = "");

/// The member of a tar or zip archive that is its matrix: the one that is named after its folder,
/// as the SuiteSparse collection has it, or else the only one.
std::string find_matrix_member(const Path& path);

/// Whether a file is what `scipy.sparse.save_npz` writes.
bool is_scipy_matrix(const Path& path);
/// Any of the formats that it can write: CSR, CSC, COO, BSR and DIA.
SparseMatrix read_scipy_matrix(const Path& path);

/// A `.npy` of two axes, without its zeros.
SparseMatrix read_dense_matrix(const Path& path);

}  // namespace esesim
