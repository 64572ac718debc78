#pragma once

#include "compile/sparse_compiler.hpp"
#include "run/run.hpp"

namespace esesim {

Compiled compile_job(const Job& job);

/// A job on the sparse engine. Adds the engine's keys to `report`, and returns the CPU seconds in
/// the SystemC kernel.
double run_sparse(const Job& job, Json& report, Arrays* outputs);

}  // namespace esesim
