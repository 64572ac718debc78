#pragma once

#include "report/dense_report.hpp"
#include "report/sparse_report.hpp"
#include "run/run.hpp"

/// The time of a step in steady state. A long run shows it. On a short one, prefetch buffers and
/// write queues hide what sets the pace, so the same hardware is simulated once more, for timing
/// alone, on a longer input of the same kind. docs/report.md gives the method.
namespace esesim {

SparseSteadyState sparse_steady_state(const Job& job, const Compiled& compiled,
                                      const SparseResult& result);

SteadyState dense_steady_state(const Job& job, const Graph& cnn, const dense::Plan& plan,
                               const DenseResult& result);

}  // namespace esesim
