#pragma once

#include <map>

#include "workload/onnx/value.hpp"

namespace esesim::importer {

/// A matrix, wherever its elements lie in a constant.
struct WeightSource {
  std::shared_ptr<const Reals> values = nullptr;
  std::size_t rows = 0;
  std::size_t columns = 0;
  std::size_t first_row = 0;
  bool transposed = false;
  std::string initializer = {};  ///< its name, if the file has it as [rows, columns]
  Order order = {};              ///< in which the columns are wanted

  [[nodiscard]] float at(std::size_t row, std::size_t column) const {
    return (*values)[transposed ? column * rows + row : (first_row + row) * columns + column];
  }
  auto operator<=>(const WeightSource&) const = default;  // NOLINT(modernize-use-nullptr)
};

/// Converts each matrix once, however many nodes and attempts at tracing use it.
class WeightCache {
 public:
  /// Refuses weights that are not finite.
  std::shared_ptr<const SparseMatrix> get(const WeightSource& source);

 private:
  std::map<WeightSource, std::shared_ptr<const SparseMatrix>> matrices_;
};

}  // namespace esesim::importer
