#pragma once

#include <string>

#include "graph/sparse_matrix.hpp"
#include "support/files.hpp"

/// Readers of sparse matrices. Memory follows the file's size, whatever its header says. Text
/// files may be compressed, and `member` names one within an archive.
namespace esesim {

inline constexpr std::uint64_t max_matrix_file_bytes = std::uint64_t{1} << 32U;

/// Matrix Market, in coordinate or array form. Symmetry is expanded, repeated entries are summed,
/// zeros are dropped, and a pattern's entries are 1.
SparseMatrix read_matrix_market(const Path& path, const std::string& member = "");

/// The Deep Learning Matrix Collection's format. It holds a pattern, so the values are seeded.
SparseMatrix read_smtx(const Path& path, unsigned seed, const std::string& member = "");

/// Whether a file is what `scipy.sparse.save_npz` writes.
bool is_scipy_matrix(const Path& path);
/// Any of the formats that it can write: CSR, CSC, COO, BSR and DIA.
SparseMatrix read_scipy_matrix(const Path& path);

/// A `.npy` of two axes, without its zeros.
SparseMatrix read_dense_matrix(const Path& path);

// What the readers of unordered formats share.

struct MatrixEntry {
  std::uint32_t row;
  std::uint32_t column;
  float value;
};

/// A matrix as files list it: entries in any order, some perhaps at one place.
struct MatrixEntries {
  std::size_t rows = 0;
  std::size_t columns = 0;
  int mirror = 0;  ///< 1 if symmetric, -1 if skew-symmetric: one triangle stands for both
  std::vector<MatrixEntry> entries = {};
};

/// Refuses a value that is not finite as a float. One that is too small keeps its place in the
/// pattern.
float entry_value(double value, std::size_t row, std::size_t column);

/// Sorts and mirrors the entries, sums those at one place, and drops zeros.
SparseMatrix assemble_matrix(MatrixEntries listed);

}  // namespace esesim
