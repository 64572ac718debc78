#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "common/types.hpp"
#include "dense/numbers.hpp"

/// What the compiler puts in memory for the sequencer: a record for each pass of an engine over a
/// layer, and the activation tables.
namespace esesim::dense {

/// Where a stack of maps lies, as [copy][map][row][column].
struct MapView {
  Address address = 0;
  std::uint32_t maps = 0;  ///< 0 where there is none
  std::uint32_t height = 0;
  std::uint32_t width = 0;
  std::uint32_t ring_rows = 0;   ///< fewer than `height` in a row buffer, which wraps
  std::uint32_t copies = 1;      ///< images take them in turn
  std::uint32_t row_weight = 1;  ///< rows of its row buffer in one of these: FC layers see one row
  bool on_chip = false;
};

/// Output o reads the places o x stride + k x dilation - pad_before, for k below `kernel`.
struct Window {
  std::uint32_t kernel = 1;
  std::uint32_t stride = 1;
  std::uint32_t dilation = 1;
  std::uint32_t pad_before = 0;
  std::int64_t counted_first = 0;  ///< the places that an average divides by
  std::int64_t counted_end = INT64_MAX;

  [[nodiscard]] std::int64_t place(std::uint32_t output, std::uint32_t tap = 0) const {
    return std::int64_t{output} * stride + std::int64_t{tap} * dilation - pad_before;
  }
  /// The places from the first that so many outputs and taps read to the last.
  [[nodiscard]] std::uint64_t reach(std::uint64_t outputs, std::uint64_t taps) const {
    return (outputs - 1) * stride + (taps - 1) * dilation + 1;
  }
};

/// Rows or columns. Outputs are counted before any pooling that follows in the same pass.
struct Axis {
  Window window;
  std::uint32_t outputs = 1;     ///< without those that no later layer reads
  std::uint32_t tile = 1;        ///< outputs
  std::uint32_t sweep_taps = 1;  ///< a convolver takes a large kernel in several sweeps
  std::uint32_t pool = 1;
};

enum class Pooling : std::uint8_t { none, maximum, average };

struct Pass {
  enum class Kind : std::uint8_t {
    convolution,
    depthwise,  ///< each output lane has an input map of its own
    bypass,     ///< the input goes straight to the post unit
  };

  Kind kind = Kind::bypass;
  bool streams = false;                    ///< row by row, through a convolver
  Pooling window_pooling = Pooling::none;  ///< of a bypass, over the axes' windows
  Pooling pooling = Pooling::none;         ///< last, over `pool` x `pool` without overlap
  MapView input;
  MapView residual;
  MapView output;
  Axis rows;
  Axis columns;
  std::uint32_t groups = 1;
  std::uint32_t block_maps = 1;  ///< output maps at a time
  std::uint32_t block_inputs = 1;
  Address weights = 0;  ///< blocks, in the order of the steps of a tile

  Requantise first;
  double own_scale = 1;  ///< of the two terms of a residual addition
  double residual_scale = 1;
  Requantise after_add;
  Requantise after_pooling;
};

struct ProgramHeader {
  static constexpr std::uint64_t current_format = 0x3130'4e4e'4345'5345;  // "ESECNN01"
  std::uint64_t format = current_format;
  std::uint64_t images = 0;
  std::uint64_t passes = 0;
  std::uint64_t table_words = 0;

  [[nodiscard]] std::uint64_t body_bytes() const {
    return passes * sizeof(Pass) + table_words * sizeof(std::int32_t);
  }
};

/// In memory these follow a `ProgramHeader`.
struct Program {
  std::vector<Pass> passes;
  std::vector<std::int32_t> tables;
};

/// The sequencer's order to a stage: one pass over some images.
struct Order {
  std::uint64_t serial = 0;  ///< counts a stage's orders from 1
  const Program* program = nullptr;
  std::uint32_t index = 0;
  std::uint32_t first_image = 0;
  std::uint32_t images = 1;

  [[nodiscard]] const Pass& pass() const { return program->passes[index]; }
};

}  // namespace esesim::dense
