#include "rtl/mock_sources.hpp"

namespace esesim::test {

MockStream::MockStream(const char* name, const TestCase& test, Kind kind, Unit& owner)
    : buffer(name, 1, 1),
      pacer_(kind == Kind::entries ? test.entries : test.pointers, Random(test.seed, name)),
      random_(test.seed, name, 1) {
  const bool entries = kind == Kind::entries;
  const sparse::Params& params = test.setup.params;
  const std::uint64_t row_bits = entries ? params.entry_row_bits() : params.pointer_row_bits();
  for (const TestProduct& product : test.products) {
    const TestMatrix& matrix = product.matrix;
    const auto& bytes =
        entries ? matrix.encoded.streams[weight_stream] : matrix.encoded.streams[index_stream];
    extents_.push_back({bytes_.size(), bytes.size()});
    first_rows_.push_back(rows_.size());
    for (std::size_t row = 0; row < (entries ? matrix.entry_rows() : matrix.pointer_rows());
         ++row) {
      rows_.push_back({{&matrix, row}, bytes_.size() + ceil_div((row + 1) * row_bits, 8)});
    }
    bytes_.insert(bytes_.end(), bytes.begin(), bytes.end());
  }
  StreamBuffer::Plan plan = StreamBuffer::whole({0, bytes_.size()}, false);
  if (!test.preloaded) {
    const unsigned half_rows = entries ? params.buffer_entries : params.buffer_pointers;
    plan.capacity_bytes = 2 * ceil_div(half_rows * row_bits, 8);
    plan.wraps = true;
  }
  buffer.filled_by(owner);
  buffer.open(plan);
}

ChannelInputs::Row MockStream::feed() {
  if (finished() || !pacer_.delivers()) {
    return {};
  }
  // Now and then a row stops a byte short, which must not count as its arrival.
  const std::size_t goal = rows_[next_row_].end_byte - (random_.below(16) == 0 ? 1 : 0);
  while (sent_bytes_ < goal && buffer.room() > 0) {
    const std::span<std::uint8_t> space = buffer.reserve(goal - sent_bytes_);
    std::copy_n(&bytes_[sent_bytes_], space.size(), space.begin());
    buffer.deliver(space.size());
    sent_bytes_ += space.size();
  }
  return sent_bytes_ == rows_[next_row_].end_byte ? rows_[next_row_++].row : ChannelInputs::Row();
}

}  // namespace esesim::test
