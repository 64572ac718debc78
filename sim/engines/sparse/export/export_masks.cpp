#include "engines/sparse/export/export.hpp"

#include <algorithm>

#include "support/error.hpp"
#include "support/json.hpp"
#include "support/numpy.hpp"

namespace esesim {
namespace {

/// The matrices that lie in one tensor.
struct MaskParts {
  std::vector<const Matrix*> matrices;
  std::size_t rows = 0;

  [[nodiscard]] bool has_room_for(const Matrix& matrix) const {
    return std::ranges::all_of(matrices, [&](const Matrix* other) {
      return other->columns == matrix.columns &&
             (other->first_row >= matrix.first_row + matrix.rows ||
              matrix.first_row >= other->first_row + other->rows);
    });
  }
};

/// A tensor that is used twice may be pruned in two ways, so its later uses get numbered names.
std::map<std::string, MaskParts> matrices_by_tensor(const std::vector<Matrix>& matrices) {
  std::map<std::string, MaskParts> tensors;
  std::size_t repeats = 1;
  for (const Matrix& matrix : matrices) {
    const std::string& tensor = matrix.tensor.empty() ? matrix.name : matrix.tensor;
    MaskParts* parts = &tensors[tensor];
    while (!parts->has_room_for(matrix)) {
      parts = &tensors[fmt::format("{}#{}", tensor, ++repeats)];
    }
    parts->matrices.push_back(&matrix);
    parts->rows = std::max(parts->rows, matrix.first_row + matrix.rows);
  }
  return tensors;
}

std::string mask_npy(const MaskParts& parts, const Shape& shape) {
  std::string npy = npy_header(shape, "|b1");
  const std::size_t start = npy.size();
  npy.resize(start + element_count(shape));
  for (const Matrix* matrix : parts.matrices) {
    for (std::size_t row = 0; row < matrix->rows; ++row) {
      for (const std::uint32_t column : matrix->weights->row_columns(row)) {
        if (column < matrix->columns) {
          npy[start + (matrix->first_row + row) * matrix->columns + column] = 1;
        }
      }
    }
  }
  return npy;
}

}  // namespace

Json export_masks(ExportFolder& folder, std::vector<Matrix> matrices) {
  for (Matrix& matrix : matrices) {
    matrix.columns -= matrix.has_bias_column ? 1 : 0;
  }
  Json list = Json::array();
  std::map<std::string, std::string> members;
  std::size_t room = max_elements;  // a huge, nearly empty matrix has no dense mask worth having
  for (const auto& [name, parts] : matrices_by_tensor(matrices)) {
    const Shape shape = {parts.rows, parts.matrices[0]->columns};
    const bool fits = shape[0] * shape[1] <= room;
    if (fits) {
      room -= shape[0] * shape[1];
      members[name] = mask_npy(parts, shape);
    }
    list.push_back({{"name", name}, {"shape", shape}, {"written", fits}});
  }
  write_file(folder.add("masks.npz"), npz_bytes(members, NpzStorage::compressed));
  return list;
}

}  // namespace esesim
