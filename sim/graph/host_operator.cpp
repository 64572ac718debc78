#include "graph/host_operator.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "common/types.hpp"
#include "support/array.hpp"

namespace esesim {
namespace {

using HostRow = std::span<const float>;

template <class Term>
double sum_over_row(HostRow row, const Term& term) {
  return std::accumulate(row.begin(), row.end(), 0.0,
                         [&](double sum, double x) { return sum + term(x); });
}

double row_sum(HostRow row) { return sum_over_row(row, std::identity()); }
double row_mean(HostRow row) { return row_sum(row) / static_cast<double>(row.size()); }
double row_squares(HostRow row) {
  return sum_over_row(row, [](double x) { return x * x; });
}

double log_sum_exp(HostRow row) {
  const double largest = std::ranges::max(row);
  return largest + std::log(sum_over_row(row, [&](double x) { return std::exp(x - largest); }));
}

}  // namespace

std::vector<float> apply_to_rows(const RowFunction& function, const std::vector<float>& values,
                                 std::size_t size, std::size_t width) {
  const std::size_t steps = values.size() / size;
  std::vector<float> result;
  std::vector<float> row;
  for (std::size_t first = 0; first < size; first += width) {
    row.resize(steps * width);
    for (std::size_t step = 0; step < steps; ++step) {
      std::copy_n(&values[step * size + first], width, &row[step * width]);
    }
    function(row);
    if (row.size() == 1) {
      result.push_back(row[0]);
      continue;
    }
    result.resize(values.size());
    for (std::size_t step = 0; step < steps; ++step) {
      std::copy_n(&row[step * width], width, &result[step * size + first]);
    }
  }
  return result;
}

HostOperator row_operator(RowFunction function, std::size_t size, std::size_t width,
                          bool over_time) {
  const auto compute = [=](const HostOperator::Operands& operands) {
    return apply_to_rows(function, operands[0], size, width);
  };
  return {
      .compute = compute, .over_time = over_time, .row = std::move(function), .row_width = width};
}

RowFunction softmax_of_row(bool logarithm) {
  return [=](std::vector<float>& row) { softmax_rows(row, row.size(), logarithm); };
}

RowFunction normalised_row(float epsilon, bool centres) {
  return [=](std::vector<float>& row) {
    const double mean = centres ? row_mean(row) : 0;
    const double squares = sum_over_row(row, [&](double x) { return (x - mean) * (x - mean); });
    const double deviation = std::sqrt(squares / static_cast<double>(row.size()) + epsilon);
    for (float& x : row) {
      x = static_cast<float>((x - mean) / deviation);
    }
  };
}

RowFunction place_in_row(bool largest, bool last) {
  return [=](std::vector<float>& row) {
    std::size_t best = 0;
    for (std::size_t place = 1; place < row.size(); ++place) {
      const bool wins = row[place] == row[best] ? last : (row[place] > row[best]) == largest;
      best = wins ? place : best;
    }
    row = {static_cast<float>(best)};
  };
}

std::span<const Reduction> reductions() {
  // clang-format off
  static constexpr auto table = std::to_array<Reduction>({
      {"ReduceSum", row_sum},
      {"ReduceMean", row_mean},
      {"ReduceMax", [](HostRow row) -> double { return std::ranges::max(row); }},
      {"ReduceMin", [](HostRow row) -> double { return std::ranges::min(row); }},
      {"ReduceProd", [](HostRow row) { return std::accumulate(row.begin(), row.end(), 1.0, std::multiplies()); }},
      {"ReduceSumSquare", row_squares},
      {"ReduceL1", [](HostRow row) { return sum_over_row(row, [](double x) { return std::abs(x); }); }},
      {"ReduceL2", [](HostRow row) { return std::sqrt(row_squares(row)); }},
      {"ReduceLogSum", [](HostRow row) { return std::log(row_sum(row)); }},
      {"ReduceLogSumExp", log_sum_exp},
  });
  // clang-format on
  return table;
}

RowFunction reduced_row(std::string_view onnx_type) {
  const std::span<const Reduction> table = reductions();
  const auto found = std::ranges::find(table, onnx_type, &Reduction::onnx_type);
  require(found != table.end(), "no reduction has that name");
  return [of = found->of](std::vector<float>& row) { row = {static_cast<float>(of(row))}; };
}

HostOperator matrix_products(std::size_t count, std::size_t rows, std::size_t inner,
                             std::size_t columns) {
  return {[=](const HostOperator::Operands& operands) {
    std::vector<float> result(count * rows * columns);
    for (std::size_t row = 0; row < count * rows; ++row) {
      for (std::size_t term = 0; term < inner; ++term) {
        const float factor = operands[0][row * inner + term];
        const float* other = &operands[1][(row / rows * inner + term) * columns];
        for (std::size_t column = 0; column < columns; ++column) {
          result[row * columns + column] += factor * other[column];
        }
      }
    }
    return result;
  }};
}

}  // namespace esesim
