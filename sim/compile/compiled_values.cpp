#include "compile/compiled_values.hpp"

#include "compile/float_reference.hpp"

namespace esesim {

void CompiledValues::calibrate(const Stimulus& stimulus, const Precision& precision,
                               const CompileOptions& options) {
  streams = stimulus.streams;
  steps = stimulus.steps;
  Ranges ranges(network, 1);
  if (options.values) {
    FloatRun run = run_float(network, stimulus);
    float_outputs = std::move(run.outputs);
    ranges = options.calibration != nullptr ? run_float(network, *options.calibration).ranges
                                            : run.ranges;
  }
  quantised = quantise(network, ranges, precision);
  if (!precision.floating) {
    inputs = quantise_inputs(stimulus, quantised);
  }
}

}  // namespace esesim
