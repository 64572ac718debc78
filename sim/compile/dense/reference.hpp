#pragma once

#include <functional>
#include <span>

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

/// One layer's work on one image.
struct LayerStep {
  std::size_t layer = 0;
  const Operand* input = nullptr;  ///< the layer's first
  std::span<const Sum> results;    ///< before the layer's function
  std::span<Operand> values;       ///< after it: the output map
};
using LayerVisitor = std::function<void(const LayerStep&)>;

/// What the hardware must give, bit for bit. Weights, biases and inputs are in `formats`.
/// `observer`, if given, sees every step.
PortValues run_exact(const Cnn& cnn, const Formats& formats, PortValues inputs, std::size_t images,
                     const LayerVisitor& observer = {});

/// The results of a convolution for one image, with its bias. `exact` is as for `convolve`.
void convolve_with_bias(const Cnn& cnn, const CnnLayer& layer, const Operand* input, bool exact,
                        std::span<Sum> results);

}  // namespace esesim::dense
