#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "common/types.hpp"
#include "memory/params.hpp"

namespace esesim::dense {

/// How much of a convolution an engine does in one cycle.
struct Unroll {
  unsigned maps = 1;    ///< Tm, output maps
  unsigned inputs = 1;  ///< Tn, input maps
  unsigned rows = 1;    ///< The block of output pixels. A convolver does one pixel.
  unsigned columns = 1;
};

enum class NumberFormat : std::uint8_t { fixed, float32 };

/// One engine that is reused layer by layer, or an engine for each layer.
enum class Composition : std::uint8_t { sequential, pipeline };

/// The multipliers that a pipeline gives each convolution.
enum class Allocation : std::uint8_t {
  listed,          ///< as `stages` says
  parallel,        ///< a convolver for each pair of an output map and an input map
  one_map,         ///< a convolver for each input map
  one_multiplier,  ///< a multiplier for each output map
};

/// The hardware of the tiled array and of the convolver.
struct Params {
  Composition composition = Composition::sequential;
  unsigned images = 1;  ///< The synthetic images, unless a run asks for another number.
  Unroll unroll = {16, 4};
  unsigned kernel = 3;         ///< The K of a K x K convolver.
  unsigned line_words = 1024;  ///< The depth of each of its line FIFOs.

  NumberFormat format = NumberFormat::fixed;
  unsigned weight_bits = 16;
  unsigned map_bits = 16;

  // The double buffers have banks, and these are the words in each half of a bank.
  unsigned input_words = 4096;   ///< There is a bank for each input map.
  unsigned weight_words = 256;   ///< There is a bank for each multiplier of an array.
  unsigned output_words = 1024;  ///< There is a bank for each output map.
  /// The cycles that an engine takes to start a sweep.
  unsigned start_cycles = 8;

  unsigned post_lanes = 16;
  unsigned table_segments = 4096;

  unsigned ports = 4;
  unsigned write_ports = 2;  ///< The other ports read.
  double port_mbs = 1600;

  bool weights_on_chip = false;
  unsigned map_kib = 0;  ///< The room on chip for the maps between layers.
  /// The time that the host takes before each command.
  double command_us = 0;

  Allocation allocation = Allocation::listed;
  std::vector<Unroll> stages = {};  ///< For the first layers with weights. The rest get `unroll`.
  unsigned spare_rows = 2;

  [[nodiscard]] bool pipelined() const { return composition == Composition::pipeline; }
  [[nodiscard]] bool floating() const { return format == NumberFormat::float32; }
  [[nodiscard]] unsigned weight_bytes() const { return floating() ? 4 : (weight_bits + 7) / 8; }
  [[nodiscard]] unsigned map_bytes() const { return floating() ? 4 : (map_bits + 7) / 8; }
};

/// A multiply-add array or, with a kernel size, `maps` x `inputs` convolvers.
struct EngineShape {
  Unroll unroll;
  unsigned kernel_rows = 0;
  unsigned kernel_columns = 0;
  bool multiplies = true;  ///< It is false in a stage that only pools, adds or activates.

  [[nodiscard]] bool convolver() const { return kernel_rows > 0; }
  [[nodiscard]] std::uint64_t multipliers() const {
    const std::uint64_t each =
        convolver() ? kernel_rows * kernel_columns : unroll.rows * unroll.columns;
    return multiplies ? each * unroll.maps * unroll.inputs : 0;
  }
};

struct RowBufferShape {
  std::uint64_t rows = 0;
  std::size_t readers = 0;
};

/// One of the readers of a row buffer.
struct RowTap {
  std::size_t buffer = 0;
  std::size_t reader = 0;
};

/// An engine and, in a pipeline, the row buffers on either side of it.
struct StageShape {
  EngineShape engine;
  std::optional<RowTap> input = {};
  std::optional<RowTap> residual = {};
  std::optional<std::size_t> output = {};
};

/// The hardware in its surroundings, and how to simulate it.
struct Setup {
  Params params;
  double clock_mhz = 200;
  DmaParams port;
  bool ideal_memory = false;  ///< This lifts the limits of ports and DMA.
  bool values = true;         ///< If false, only the timing is simulated.
  std::vector<StageShape> stages = {};
  std::vector<RowBufferShape> row_buffers = {};

  [[nodiscard]] double read_bytes_per_cycle() const {
    return (params.ports - params.write_ports) * params.port_mbs / clock_mhz;
  }
  [[nodiscard]] double write_bytes_per_cycle() const {
    return params.write_ports * params.port_mbs / clock_mhz;
  }
};

}  // namespace esesim::dense
