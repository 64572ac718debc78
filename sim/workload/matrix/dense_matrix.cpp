#include <algorithm>
#include <vector>

#include "support/error.hpp"
#include "support/numpy.hpp"
#include "support/text.hpp"
#include "workload/matrix/matrix_files.hpp"

namespace esesim {

SparseMatrix read_dense_matrix(const Path& path) {
  ArrayStream values = open_npy(path);
  const Shape& shape = values.shape();
  if (shape.size() != 2 || std::ranges::min(shape) == 0 ||
      std::ranges::max(shape) > most_matrix_side) {
    refuse("{} has shape {}, but a matrix is [rows, columns], each from 1 to {}", path.string(),
           shape_text(shape), with_commas(most_matrix_side));
  }
  SparseMatrix matrix(shape[1]);
  std::vector<float> row(shape[1]);
  while (matrix.rows() < shape[0]) {
    values.read(row);
    matrix.add_dense_row(row);
    if (matrix.nonzeros() > most_nonzeros) {
      refuse("{} has more than {} non-zeros", path.string(), with_commas(most_nonzeros));
    }
  }
  return matrix;
}

}  // namespace esesim
