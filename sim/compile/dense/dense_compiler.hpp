#pragma once

#include "compile/dense/plan.hpp"
#include "compile/dense/reference.hpp"
#include "compile/memory_image.hpp"

namespace esesim::dense {

/// A CNN as one design runs it, and what it should give.
struct CompiledCnn {
  Plan plan;
  MemoryImage image;
  MapRanges ranges;
  Formats formats;
  PortValues float_outputs;
  PortValues exact_outputs;  ///< in the hardware's formats
  std::uint64_t input_saturations = 0;
};

struct CompileOptions {
  const Images* calibration = nullptr;  ///< scales come from these, not from the images that run
  bool values = true;                   ///< false leaves weights, inputs and references out
};

CompiledCnn compile_dense(Cnn cnn, const Images& images, const Design& design,
                          const CompileOptions& options);

}  // namespace esesim::dense
