#pragma once

#include <cstdint>
#include <vector>

#include "graph/sparse_matrix.hpp"

namespace esesim {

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
