#pragma once

#include "run/run.hpp"

namespace esesim {

/// The workload as a CNN whose images are steps, or a refusal.
Workload as_dense_workload(Workload workload);

/// A job on the tiled array or the convolver. Adds the engine's keys to `report`, and returns the
/// CPU seconds in the SystemC kernel.
double run_dense(const Job& job, Json& report, Arrays* outputs);

/// A pipeline has the stages of the design's workload.
void elaborate_dense(const Design& design, const std::function<void()>& inspect);

}  // namespace esesim
