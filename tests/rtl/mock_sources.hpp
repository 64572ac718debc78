#pragma once

#include "memory/stream_buffer.hpp"
#include "rtl/test_case.hpp"

namespace esesim::test {

/// Says in which cycles a source delivers.
class Pacer {
 public:
  Pacer(Pace pace, Random random) : pace_(pace), random_(random) {}

  bool delivers() {
    if (pause_ == 0 && random_.unit() < pace_.pauses) {
      pause_ = 1 + random_.below(40);
    }
    pause_ -= pause_ > 0 ? 1 : 0;
    return pause_ == 0 && random_.unit() < pace_.share;
  }

 private:
  Pace pace_;
  Random random_;
  unsigned pause_ = 0;
};

/// Stands in for the DMA on one stream: bytes go to the SystemC buffer as far as it has room, and
/// each row goes to the Verilog in the cycle of its last byte.
class MockStream {
 public:
  enum class Kind : std::uint8_t { pointers, entries };

  MockStream(const char* name, const TestCase& test, Kind kind, Unit& owner);

  StreamBuffer buffer;

  /// Runs one cycle, and returns the row that arrived in it, if any.
  ChannelInputs::Row feed();
  [[nodiscard]] bool finished() const { return next_row_ == rows_.size(); }
  [[nodiscard]] const sparse::Extent& extent(std::size_t product) const {
    return extents_[product];
  }
  [[nodiscard]] std::size_t first_row(std::size_t product) const { return first_rows_[product]; }

 private:
  struct StreamRow {
    ChannelInputs::Row row;
    std::size_t end_byte;
  };

  Pacer pacer_;
  Random random_;
  std::vector<std::uint8_t> bytes_;
  std::vector<StreamRow> rows_;
  std::vector<sparse::Extent> extents_;
  std::vector<std::size_t> first_rows_;
  std::size_t sent_bytes_ = 0;
  std::size_t next_row_ = 0;
};

}  // namespace esesim::test
