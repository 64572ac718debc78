#include <cmath>
#include <numeric>

#include "compile/scales.hpp"
#include "compile/tables.hpp"
#include "graph/random.hpp"
#include "support/catch.hpp"

namespace esesim::test {
namespace {

struct Computed {
  std::vector<Value> values;
  std::uint32_t saturations = 0;
};

/// Only the first `counted` elements count for saturations.
Computed compute_elements(const Formula& formula, const std::vector<std::vector<Value>>& terms,
                          const std::int32_t* tables = nullptr, std::size_t counted = SIZE_MAX) {
  Computed result{std::vector<Value>(terms[0].size())};
  std::vector<Value> flags(terms[0].size());
  std::fill_n(flags.begin(), std::min(counted, flags.size()), 1);
  Elements elements{.tables = tables,
                    .counted = flags.data(),
                    .result = result.values.data(),
                    .count = flags.size()};
  std::ranges::transform(terms, elements.terms.begin(),
                         [](const auto& term) { return term.data(); });
  result.saturations = element_kernel(formula)(formula, elements);
  return result;
}

}  // namespace

TEST_CASE("rescaling rounds halves up") {
  const Rescale quarter = Rescale::between(2, 0);
  CHECK(std::vector{quarter(5), quarter(6), quarter(-6), quarter(-7)} == std::vector{1, 2, -1, -2});
  CHECK(Rescale::between(0, 3)(-5) == -40);
  CHECK(Rescale::between(40, 0)(1 << 30) == 0);
}

TEST_CASE("a scale is the finest that holds the range") {
  CHECK(fraction_bits_for(0.99, 12) == 11);
  CHECK(fraction_bits_for(0.9999, 12) == 10);
  CHECK(fraction_bits_for(1, 16) == 14);
  CHECK(fraction_bits_for(1e6, 16) == -5);
}

TEST_CASE("sums and products match wide arithmetic, and count only live saturations") {
  Random random(1, "elements");
  std::vector<std::vector<Value>> terms(3, std::vector<Value>(77));
  for (auto& term : terms) {
    std::ranges::generate(term, [&] { return static_cast<Value>(32767 * random.signed_unit()); });
  }
  const bool sum = GENERATE(true, false);
  const Formula formula =
      sum ? Formula{Operation::sum, 3, {{{2, 0}, {-1, 0}, {1, 3}}}, 0, 0, 0, 0, 32767}
          : Formula{Operation::multiply, 3, {{{1, 14}, {}, {1, 0}}}, 0, 0, 0, 0, 32767};
  const Computed found = compute_elements(formula, terms, nullptr, 40);
  std::uint32_t saturations = 0;
  for (std::size_t i = 0; i < found.values.size(); ++i) {
    const double a = terms[0][i];
    const double b = terms[1][i];
    const double c = terms[2][i];
    const double exact =
        sum ? 2 * a - b + std::floor(c / 8 + 0.5) : std::floor(a * b / 16384 + 0.5) + c;
    REQUIRE(found.values[i] == std::clamp(exact, -32767.0, 32767.0));
    saturations += i < 40 && std::abs(exact) > 32767 ? 1 : 0;
  }
  CHECK(saturations > 0);
  CHECK(found.saturations == saturations);
}

TEST_CASE("the tables follow sigmoid and tanh over every input, at any scale") {
  const int fraction_bits = GENERATE(-9, 0, 8, 12, 24, 60);
  const Function function = GENERATE(Function::sigmoid(), Function::tanh());
  std::vector<Value> inputs(65'535);
  std::iota(inputs.begin(), inputs.end(), -32'767);
  Tables tables(4096);
  const Formula formula = tables.activation(function, fraction_bits, 15, 32767);
  const Computed found = compute_elements(formula, {inputs}, tables.words().data());
  double worst = 0;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const double x = std::ldexp(inputs[i], -fraction_bits);
    const double exact = function == Function::tanh() ? std::tanh(x) : 1 / (1 + std::exp(-x));
    worst = std::max(worst, std::abs(found.values[i] / 32768.0 - exact));
  }
  CHECK(worst <
        (function == Function::tanh() ? 4.2e-4 : 5e-5));  // the bounds of linear interpolation
  CHECK(found.saturations == 0);
}

}  // namespace esesim::test
