#pragma once

#include "run/run.hpp"

namespace esesim {

/// Makes the job's workload a CNN, and reads or synthesises its images.
void prepare_dense(Job& job);

/// A job on the tiled array or the convolver. Adds the engine's keys to `report`, and returns the
/// CPU seconds in the SystemC kernel.
double run_dense(const Job& job, Json& report, Arrays* outputs);

/// A pipeline has the stages of the design's workload.
void elaborate_dense(const Design& design, const std::function<void()>& inspect);

}  // namespace esesim
