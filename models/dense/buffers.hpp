#pragma once

#include <algorithm>
#include <vector>

#include "common/arrays.hpp"
#include "common/link.hpp"
#include "dense/params.hpp"
#include "dense/steps.hpp"

/// The buffers between the units of a stage, and between stages.
namespace esesim::dense {

/// The simulator pads the maps of a pixel to whole vectors of the host. This is their padded count.
constexpr std::size_t lane_pitch(std::size_t maps, NumberFormat format) {
  return round_up(maps, format == NumberFormat::float32 ? 16 : 8);
}

/// One half of the input and weight buffers.
struct Operands {
  Step step;
  std::size_t input_pitch = 0;
  AlignedVector<Operand> inputs;   ///< [row][column][map], with the padding filled in
  AlignedVector<Operand> weights;  ///< [term][output map], if they are new
  std::vector<float> biases;
  std::vector<Operand> residual;  ///< [map][row][column]
};

/// One half of the output buffer.
struct Results {
  Step step;
  std::size_t pitch = 0;
  AlignedVector<Sum> sums;        ///< [row][column][map]
  AlignedVector<Operand> inputs;  ///< A pass without weights has these instead of sums.
  std::vector<float> biases;
  std::vector<Operand> residual;
};

/// The fill level of the ring of rows between two stages. Rows are counted on across images, and a
/// row's slot is reused once every reader has released it.
class RowBuffer : public Link {
 public:
  RowBuffer(const char* name, const RowBufferShape& shape)
      : Link(name), rows_(shape.rows), releases_(shape.readers) {}

  /// Whether all rows before `row_end` have been written.
  [[nodiscard]] bool holds(std::uint64_t row_end) const { return row_end <= written_; }
  [[nodiscard]] bool has_room(std::uint64_t row_end) const { return row_end <= released_ + rows_; }
  [[nodiscard]] std::uint64_t level() const { return written_ - std::min(written_, released_); }

  void written(std::uint64_t row_end) {
    next_written_ = row_end;
    request_update();
  }
  void release(std::size_t reader, std::uint64_t row) {
    if (row != releases_[reader]) {
      releases_[reader] = row;
      request_update();
    }
  }
  /// Empties the buffer between runs.
  void clear() {
    std::ranges::fill(releases_, 0);
    written(0);
  }

 private:
  void update() override {
    written_ = next_written_;
    released_ = std::ranges::min(releases_);
    wake_sleepers();
  }

  std::uint64_t rows_;
  std::vector<std::uint64_t> releases_;
  std::uint64_t written_ = 0;
  std::uint64_t next_written_ = 0;
  std::uint64_t released_ = 0;
};

/// This port is bound only in a pipeline.
using RowPort = sc_core::sc_port<RowBuffer, 1, sc_core::SC_ZERO_OR_MORE_BOUND>;

}  // namespace esesim::dense
