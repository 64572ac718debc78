#include "graph/sparse_matrix.hpp"

#include <algorithm>
#include <array>
#include <random>

#include "support/catch.hpp"

namespace esesim::test {

TEST_CASE("a large matrix gives back every row's columns, however full the row") {
  const std::uint32_t width = 1000;
  std::mt19937 random(3);
  SparseMatrix matrix(width);
  std::vector<std::vector<std::uint32_t>> expected;
  for (std::size_t row = 0; row < 1400; ++row) {
    const std::array<unsigned, 7> zeros_in_1000 = {0, 1, 1, 20, 250, 700, 1000};
    const unsigned share = row < 1100 ? 20 : zeros_in_1000.at(random() % zeros_in_1000.size());
    std::vector<float> values(width);
    expected.emplace_back();
    for (std::uint32_t column = 0; column < width; ++column) {
      if (random() % 1000 >= share) {
        values[column] = 1;
        expected.back().push_back(column);
      }
    }
    matrix.add_dense_row(values);
  }
  for (std::size_t row = 0; row < expected.size(); ++row) {
    CHECK(std::ranges::equal(matrix.row_columns(row), expected[row]));
  }
}

}  // namespace esesim::test
