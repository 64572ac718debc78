#pragma once

#include <vector>

#include "graph/graph.hpp"
#include "graph/random.hpp"

namespace esesim::test {

using DenseRows = std::vector<std::vector<float>>;

inline Matrix matrix_of(const DenseRows& rows) {
  auto weights = std::make_shared<SparseMatrix>(rows.at(0).size());
  for (const std::vector<float>& row : rows) {
    weights->add_dense_row(row);
  }
  return {"matrix", rows.size(), rows[0].size(), weights};
}

/// A random matrix of about that density. If `heavy` is not 0, every `heavy`th row is full.
inline DenseRows random_rows(Random& random, std::size_t rows, std::size_t columns, float density,
                             std::size_t heavy = 0) {
  DenseRows matrix(rows, std::vector<float>(columns));
  for (std::size_t row = 0; row < rows; ++row) {
    for (float& value : matrix[row]) {
      value =
          (heavy > 0 && row % heavy == 0) || random.unit() < density ? random.signed_unit(0.1F) : 0;
    }
  }
  return matrix;
}

/// The 16 x 8 example of the EIE paper, with every non-zero 1.
inline DenseRows eie_example() {
  const std::vector<std::vector<std::size_t>> columns = {
      {0, 2, 4, 5, 6}, {1, 3, 6}, {2, 4, 7},    {1, 5},    {1, 4}, {3, 7},
      {4, 6},          {0, 3, 6}, {0, 7},       {0, 6, 7}, {4},    {2, 7},
      {0, 2, 5, 7},    {0, 1, 6}, {2, 3, 4, 5}, {2, 3, 5}};
  DenseRows rows(16, std::vector<float>(8));
  for (std::size_t row = 0; row < rows.size(); ++row) {
    for (const std::size_t column : columns[row]) {
      rows[row][column] = 1;
    }
  }
  return rows;
}

template <class T>
T pick(Random& random, const std::vector<T>& choices) {
  return choices[random.below(choices.size())];
}

}  // namespace esesim::test
