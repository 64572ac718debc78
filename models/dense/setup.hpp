#pragma once

#include <optional>
#include <vector>

#include "common/types.hpp"
#include "dense/params.hpp"
#include "memory/params.hpp"

namespace esesim::dense {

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
