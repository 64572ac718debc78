#include "rtl/test_case.hpp"

#include <array>

namespace esesim::test {
namespace {

Pace random_pace(Random& random) {
  return {std::array{0.15F, 0.5F, 0.9F, 1.0F}[random.below(4)],
          std::array{0.0F, 0.01F, 0.05F}[random.below(3)]};
}

/// Draws a pattern: even, thin enough for fillers, dense, empty, heavy in one PE, heavy in some
/// columns, or with so few rows that one sum is added to again and again.
SparseMatrix any_pattern(std::size_t pes, Random& random) {
  const std::uint32_t kind = random.below(16);
  const std::size_t rows = 1 + random.below(pes * (kind >= 13 ? 2 : 48));
  const std::size_t columns = 1 + random.below(random.below(8) == 0 ? 3 : 70);
  const std::size_t heavy = random.below(pes);
  return random_pattern(rows, columns, random, [&](std::size_t row, std::size_t column) {
    switch (kind) {
      case 0:
        return 0.0F;
      case 1:
        return 1.0F;
      case 2:
      case 3:
      case 4:
        return 0.03F;
      case 5:
      case 6:
        return row % pes == heavy ? 0.6F : 0.04F;
      case 7:
      case 8:
        return (column + row % pes) % 9 == 0 ? 0.9F : 0.02F;
      default:
        return kind >= 13 ? 0.7F : 0.12F;
    }
  });
}

}  // namespace

TestCase make_case(const RtlSize& size, std::vector<SparseMatrix> patterns, Traffic traffic,
                   std::size_t streams, std::uint64_t seed) {
  Random random(seed, "values");
  TestCase test{.size = size, .setup = {.params = size.params, .port = {}}, .seed = seed};
  sparse::Params& params = test.setup.params;
  params.skip_zeros = traffic == Traffic::gaps || traffic == Traffic::late_gaps;
  test.preloaded = test.setup.ideal_memory =
      traffic == Traffic::on_hand || traffic == Traffic::gaps;
  if (!test.preloaded) {
    test.pointers = random_pace(random);
    test.entries = random_pace(random);
    params.buffer_pointers = 2U << random.below(5);
    params.buffer_entries = 2U << random.below(6);
  }
  test.activations = random_pace(random);

  for (SparseMatrix& pattern : patterns) {
    const float density = random.below(12) == 0 ? 0 : std::array{0.1F, 0.5F, 1.0F}[random.below(3)];
    std::vector vectors(streams, std::vector<Value>(pattern.columns()));
    for (std::vector<Value>& vector : vectors) {
      for (Value& value : vector) {
        value = random.unit() < (params.skip_zeros ? density : 0.9F) ? random_value(random, 16)
                                                                     : Value{0};
      }
    }
    test.products.push_back({TestMatrix(std::move(pattern), test.setup, random), vectors});
  }
  while (std::ranges::any_of(test.products, [](const TestProduct& product) {
    return product.matrix.encoded.blocks.size() > ProbedChannel::max_blocks;
  })) {
    params.buffer_entries *= 2;
    for (TestProduct& product : test.products) {
      product.matrix.encode_for(test.setup);
    }
  }
  return test;
}

TestCase random_case(const RtlSize& size, std::uint64_t seed) {
  Random random(seed, "case", size.params.pes);
  std::vector<SparseMatrix> patterns;
  for (std::size_t count = 1 + random.below(2); count > 0; --count) {
    patterns.push_back(any_pattern(size.params.pes, random));
  }
  const auto traffic = static_cast<Traffic>(seed % 4);
  const bool folds = (traffic == Traffic::on_hand || traffic == Traffic::late) && seed % 3 == 0;
  const std::size_t max_streams = size.params.pes <= 8 ? 34 : 3;
  return make_case(size, std::move(patterns), traffic,
                   folds ? 2 + random.below(max_streams - 1) : 1, seed);
}

}  // namespace esesim::test
