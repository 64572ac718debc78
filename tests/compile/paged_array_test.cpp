#include "support/paged_array.hpp"

#include <algorithm>
#include <numeric>

#include "graph/random.hpp"
#include "run/bands.hpp"
#include "support/catch.hpp"

namespace esesim::test {

// Accesses are short or long, and mostly follow each other, so that both the cache and the way
// round it are used on the same pages.
TEST_CASE("paged arrays act as plain vectors") {
  const std::size_t size = GENERATE(1000, PagedBytes::max_held_whole / 2 + 1, 1'000'003);
  Random random(1, "paged arrays", size);
  std::array<std::optional<PagedArray<std::uint16_t>>, 2> paged;
  std::array<std::vector<std::uint16_t>, 2> plain;
  std::size_t first = 0;
  for (std::size_t turn = 0; turn < 20'000; ++turn) {
    const std::size_t which = random.below(2);
    if (!paged[which] || random.below(4000) == 0) {
      paged[which].emplace(1, size);
      plain[which].assign(size, 0);
    }
    first = random.below(8) == 0 ? random.below(size) : (first + size - 300) % size;
    const std::size_t longest = random.below(8) == 0 ? 20'000 : 400;
    const auto part =
        std::span(plain[which])
            .subspan(first, std::min<std::size_t>(random.below(longest) + 1, size - first));
    if (random.below(2) == 0) {
      std::iota(part.begin(), part.end(), static_cast<std::uint16_t>(turn));
      paged[which]->write(first, part);
    } else {
      REQUIRE(std::ranges::equal(paged[which]->read(first, part.size()), part));
    }
  }
  CHECK((paged[0]->read(0, size) == plain[0]));
}

TEST_CASE("a paged array that no disk could hold is refused") {
  CHECK_THROWS_AS(PagedArray<float>(std::uint64_t{1} << 40U, 1U << 20U), ScratchError);
  CHECK_THROWS_AS(PagedArray<float>(std::uint64_t{1} << 40U, 1U << 22U), ScratchError);
}

TEST_CASE("rows over time give the same in bands as held whole") {
  const auto [steps, rows, width] = GENERATE(table<std::size_t, std::size_t, std::size_t>(
      {{1, 5, 1}, {7, 3, 4}, {3000, 101, 3}, {300'000, 2, 1}, {2, 270'000, 1}}));
  const std::size_t size = rows * width;
  Random random(1, "bands", steps);
  std::vector<float> values(steps * size);
  std::ranges::generate(values, [&] { return random.signed_unit(); });
  Bands bands(steps, size, width);
  bands.fill([&](std::size_t step, std::size_t count) {
    const auto part = std::span(values).subspan(step * size, count * size);
    return std::vector(part.begin(), part.end());
  });
  const RowFunction place = place_in_row(true, false);
  CHECK((bands.reduce(place) == apply_to_rows(place, values, size, width)));

  const RowFunction backward = [](std::vector<float>& row) { std::ranges::reverse(row); };
  bands.transform(backward);
  std::vector<float> found;
  bands.drain([&](std::size_t /*step*/, std::size_t /*count*/, const std::vector<float>& part) {
    found.insert(found.end(), part.begin(), part.end());
  });
  CHECK((found == apply_to_rows(backward, values, size, width)));
}

}  // namespace esesim::test
