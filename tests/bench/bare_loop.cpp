#include "bench/bare_loop.hpp"

#include "common/arrays.hpp"
#include "compile/prune.hpp"
#include "config/design_file.hpp"
#include "graph/passes.hpp"
#include "sparse/params.hpp"
#include "support/stopwatch.hpp"
#include "workload/workload.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "bench/bare_loop.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace esesim::bench::HWY_NAMESPACE {

/// Adds one product to the sums of 32 streams. An entry holds its row in the high 16 bits and its
/// weight in the low.
void bare_product(const std::vector<std::vector<std::uint32_t>>& columns, const Value* x,
                  std::int32_t* sums) {
  namespace hn = hwy::HWY_NAMESPACE;
  constexpr std::size_t streams = 32;
  const hn::CappedTag<std::int32_t, streams> d;
  const hn::Rebind<Value, decltype(d)> values;
  for (const std::vector<std::uint32_t>& column : columns) {
    for (const std::uint32_t entry : column) {
      std::int32_t* row = sums + (entry >> 16U) * streams;
      for (std::size_t i = 0; i < streams; i += hn::Lanes(d)) {
        const auto product =
            hn::Set(d, static_cast<Value>(entry)) * hn::PromoteTo(d, hn::Load(values, x + i));
        hn::Store(hn::Load(d, row + i) + product, d, row + i);
      }
    }
    x += streams;
  }
}

}  // namespace esesim::bench::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace esesim::bench {

HWY_EXPORT(bare_product);

namespace {

/// The entries include the fillers that 32 PEs and a 4-bit count need.
std::vector<std::vector<std::uint32_t>> entries_by_column(const SparseMatrix& matrix) {
  constexpr std::uint32_t pes = 32;
  constexpr std::uint32_t reach = 16 * pes;
  std::vector<std::vector<std::uint32_t>> columns(matrix.columns());
  for (std::uint32_t pe = 0; pe < pes; ++pe) {
    std::vector<std::uint32_t> next(matrix.columns(), pe);
    for (std::uint32_t row = pe; row < matrix.rows(); row += pes) {
      for (const std::uint32_t column : matrix.row_columns(row)) {
        for (; row - next[column] >= reach; next[column] += reach) {
          columns[column].push_back((next[column] + reach - pes) << 16U);
        }
        columns[column].push_back(row << 16U | (column % 2047 + 1));
        next[column] = row + pes;
      }
    }
  }
  return columns;
}

}  // namespace

double bare_step_seconds() {
  const Design design = load_design("ese");
  std::vector<std::vector<std::vector<std::uint32_t>>> products;
  for (const Matrix& matrix :
       prune(in_loops(load_workload(design.workload, design.seed).network),
             {std::nullopt, design.params<sparse::Params>().pes, design.seed})
           .matrices) {
    products.push_back(entries_by_column(*matrix.weights));
  }
  const AlignedVector<Value> x(std::size_t{1024} * 32, 1);
  AlignedVector<std::int32_t> sums(x.size());
  constexpr int steps = 200;
  const Stopwatch stopwatch;
  for (int step = 0; step < steps; ++step) {
    for (const auto& product : products) {
      HWY_DYNAMIC_DISPATCH(bare_product)(product, x.data(), sums.data());
    }
  }
  return stopwatch.seconds() / steps;
}

}  // namespace esesim::bench
#endif
