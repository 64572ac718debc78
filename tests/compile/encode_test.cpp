#include "engines/sparse/formats/weight_format.hpp"

#include "common/bits.hpp"
#include "support/catch.hpp"
#include "support/matrices.hpp"

namespace esesim::test {
namespace {

using Fields = std::vector<std::uint32_t>;

/// Encodes a matrix whose weights are whole numbers, with no scaling.
EncodedMatrix encode_rows(const DenseRows& rows, const sparse::Setup& setup) {
  const Matrix matrix = matrix_of(rows);
  QuantisedMatrix weights;
  for (const float value : matrix.weights->values()) {
    weights.values.push_back(static_cast<Value>(value));
  }
  return weight_format(setup.params).encode(matrix, weights, setup);
}

/// Reads `bits` bits, from `first_bit` on, of each of one PE's first `count` 16-bit fields.
Fields column_of(std::vector<std::uint8_t> bytes, std::size_t pes, std::size_t pe,
                 std::size_t count, unsigned first_bit, unsigned bits) {
  bytes.resize(bytes.size() + bit_field_slack);
  Fields fields;
  for (std::size_t row = 0; row < count; ++row) {
    fields.push_back(read_bits(bytes.data(), (row * pes + pe) * 16 + first_bit, bits));
  }
  return fields;
}

sparse::Setup with_pes(unsigned pes) {
  sparse::Setup setup;
  setup.params.pes = pes;
  return setup;
}

}  // namespace

TEST_CASE("eighteen zeros take a filler, which takes a row itself") {
  DenseRows rows(23, {0});
  rows[2][0] = 1;
  rows[3][0] = 2;
  rows[22][0] = 3;
  const EncodedMatrix encoded = encode_rows(rows, with_pes(1));
  CHECK(encoded.entries == 4);
  CHECK(column_of(encoded.streams[weight_stream], 1, 0, 4, 4, 12) == Fields{1, 2, 0, 3});
  CHECK(column_of(encoded.streams[weight_stream], 1, 0, 4, 0, 4) == Fields{2, 0, 15, 2});
}

TEST_CASE("PE 0 of the 16 x 8 example holds the EIE paper's counts and pointers") {
  const EncodedMatrix encoded = encode_rows(eie_example(), with_pes(4));
  CHECK(column_of(encoded.streams[weight_stream], 4, 0, 13, 0, 4) ==
        Fields{0, 1, 0, 1, 0, 2, 0, 0, 0, 2, 0, 2, 0});
  CHECK(column_of(encoded.streams[index_stream], 4, 0, 9, 0, 16) ==
        Fields{0, 3, 4, 6, 6, 8, 10, 11, 13});
}

TEST_CASE("a block fits a buffer half, unless it is one column") {
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    Random random(seed, "blocks");
    sparse::Setup setup = with_pes(1 + random.below(9));
    setup.params.buffer_entries = 1 + random.below(30);
    const std::size_t columns = 1 + random.below(50);
    const EncodedMatrix encoded = encode_rows(
        random_rows(random, 1 + random.below(80), columns, random.unit(), random.below(9)), setup);
    sparse::Block before;
    for (const sparse::Block& block : encoded.blocks) {
      REQUIRE(block.first_column == before.end_column);
      REQUIRE(block.first_row == before.first_row + before.rows);
      REQUIRE((block.rows <= setup.params.buffer_entries ||
               block.end_column == block.first_column + 1));
      before = block;
    }
    REQUIRE(before.end_column == columns);
  }
}

}  // namespace esesim::test
