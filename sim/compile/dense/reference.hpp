#pragma once

#include "compile/dense/formats.hpp"
#include "workload/images.hpp"

/// The networks as arithmetic alone: layer by layer and unfused, with no tiles, ports or time.
namespace esesim::dense {

/// For each port, [image][channel][row][column].
using PortValues = std::vector<std::vector<Operand>>;

struct FloatRun {
  PortValues outputs;
  MapRanges ranges;
};

/// With the functions themselves in place of tables. Every layer must have its weights.
FloatRun run_float(const Cnn& cnn, const Images& images);

/// What the hardware must give, bit for bit. Weights, biases and inputs are in `formats`.
PortValues run_exact(const Cnn& cnn, const Formats& formats, PortValues inputs, std::size_t images);

}  // namespace esesim::dense
