#include "compile/prune.hpp"

#include "compile/quantise.hpp"
#include "support/catch.hpp"
#include "support/matrices.hpp"

namespace esesim::test {
namespace {

std::vector<float> kept_values(const SparseMatrix& matrix) {
  return {matrix.values().begin(), matrix.values().end()};
}

std::vector<std::size_t> nonzeros_by_pe(const SparseMatrix& matrix, std::size_t pes) {
  std::vector<std::size_t> counts(pes);
  for (std::size_t row = 0; row < matrix.rows(); ++row) {
    counts[row % pes] += matrix.row_values(row).size();
  }
  return counts;
}

}  // namespace

TEST_CASE("plain pruning keeps the largest weights, and balanced pruning each PE's largest") {
  const Matrix matrix = matrix_of({{9, -8}, {1, -2}, {7, 6}, {3, 4}});
  CHECK(kept_values(prune_matrix(*matrix.weights, 0.5, 1)) == std::vector<float>{9, -8, 7, 6});
  CHECK(kept_values(prune_matrix(*matrix.weights, 0.5, 2)) == std::vector<float>{9, -8, 3, 4});
  CHECK(prune_matrix(*matrix.weights, 0, 2).nonzeros() == 0);
  CHECK(kept_values(prune_matrix(*matrix_of({{1, -1, 1, 1}}).weights, 0.5, 1)) ==
        std::vector<float>{1, -1});
}

TEST_CASE("synthetic weights have exactly their density, in every PE if balanced") {
  const double density = GENERATE(0.0, 0.1, 0.75, 1.0);
  const Matrix matrix{.name = "w", .rows = 64, .columns = 50, .unevenness = GENERATE(0.0, 1.0)};
  const auto each = static_cast<std::size_t>(density * 8 * 50);
  CHECK(nonzeros_by_pe(synthesise_matrix(matrix, density, 8, 1), 8) ==
        std::vector<std::size_t>(8, each));
  CHECK(synthesise_matrix(matrix, density, 1, 1).nonzeros() == 8 * each);
}

TEST_CASE("every PE count prunes the same synthetic source weights") {
  const Matrix matrix{.name = "w", .rows = 60, .columns = 80};
  const SparseMatrix one = synthesise_matrix(matrix, 0.2, 3, 1);
  const SparseMatrix other = synthesise_matrix(matrix, 0.2, 7, 1);
  for (std::size_t row = 0; row < matrix.rows; ++row) {
    const auto a = one.row_columns(row);
    const auto b = other.row_columns(row);
    REQUIRE((std::ranges::includes(a, b) || std::ranges::includes(b, a)));
  }
}

TEST_CASE("a codebook holds zero and the means of the clusters") {
  std::vector<Value> weights = {-100, -98, 10, 14, 12, 200, 204};
  CHECK(share_weights(weights, 2) == std::vector<std::int32_t>{0, -99, 12, 202});
  CHECK(weights == std::vector<Value>{-99, -99, 12, 12, 12, 202, 202});
  std::vector<Value> few = {5, -3, 5};
  CHECK(share_weights(few, 2) == std::vector<std::int32_t>{0, -3, 5, 5});
  CHECK(few == std::vector<Value>{5, -3, 5});
}

}  // namespace esesim::test
