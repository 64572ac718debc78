#pragma once

#include <vector>

#include "common/types.hpp"
#include "dense/numbers.hpp"

/// What the compiler puts in memory for the sequencer: a record for each pass of an engine over a
/// layer, and the activation tables.
namespace esesim::dense {

/// Where a stack of maps lies, as [copy][map][row][column].
struct MapView {
  Address address = 0;
  std::uint32_t maps = 0;  ///< It is 0 if the pass has no such stack.
  std::uint32_t height = 0;
  std::uint32_t width = 0;
  std::uint32_t ring_rows = 0;  ///< In a row buffer, which wraps, this is below `height`.
  std::uint32_t copies = 1;     ///< Successive images use the copies in turn.
  /// The rows of the row buffer in one row of this view. A fully connected layer sees all as one.
  std::uint32_t row_weight = 1;
  bool on_chip = false;
};

/// Output o reads the positions o x stride + k x dilation - pad_before, for k below `kernel`.
struct Window {
  std::uint32_t kernel = 1;
  std::uint32_t stride = 1;
  std::uint32_t dilation = 1;
  std::uint32_t pad_before = 0;
  std::int64_t counted_first = 0;  ///< An average divides by its taps from here to `counted_end`.
  std::int64_t counted_end = INT64_MAX;

  [[nodiscard]] std::int64_t position(std::uint32_t output, std::uint32_t tap = 0) const {
    return std::int64_t{output} * stride + std::int64_t{tap} * dilation - pad_before;
  }
  /// The span of the positions that so many outputs and taps read, from the first to the last.
  [[nodiscard]] std::uint64_t reach(std::uint64_t outputs, std::uint64_t taps) const {
    return (outputs - 1) * stride + (taps - 1) * dilation + 1;
  }
};

/// How a pass goes along the rows or the columns. Outputs are counted before any pooling that
/// follows in the same pass.
struct Axis {
  Window window;
  std::uint32_t outputs = 1;     ///< This leaves out those that no later layer reads.
  std::uint32_t tile = 1;        ///< The outputs in one tile.
  std::uint32_t sweep_taps = 1;  ///< A convolver takes a large kernel so many taps at a time.
  std::uint32_t pool = 1;
};

enum class Pooling : std::uint8_t { none, maximum, average };

/// One pass of an engine over a layer, with the addition and the pooling that are fused with it.
struct Pass {
  enum class Kind : std::uint8_t {
    convolution,
    depthwise,  ///< Each output map reads one input map of its own.
    bypass,     ///< The input goes straight to the post unit.
  };

  Kind kind = Kind::bypass;
  bool streams = false;                    ///< The input flows through a convolver row by row.
  Pooling window_pooling = Pooling::none;  ///< What a bypass does over the axes' windows.
  Pooling pooling = Pooling::none;         ///< It comes last, over `pool` x `pool` outputs.
  MapView input;
  MapView residual;
  MapView output;
  Axis rows;
  Axis columns;
  std::uint32_t groups = 1;
  std::uint32_t block_maps = 1;  ///< The output maps, and the input maps, in one step.
  std::uint32_t block_inputs = 1;
  Address weights = 0;  ///< The weights lie in blocks, in the order of the steps of a tile.

  Requantise first;
  double own_scale = 1;  ///< These scale the two terms of a residual addition.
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

/// The sequencer's command to a stage, to run one pass over some images.
struct Command {
  std::uint64_t serial = 0;  ///< It counts a stage's commands from 1.
  const Program* program = nullptr;
  std::uint32_t index = 0;
  std::uint32_t first_image = 0;
  std::uint32_t images = 1;

  [[nodiscard]] const Pass& pass() const { return program->passes[index]; }
};

}  // namespace esesim::dense
