#pragma once

#include <string>

#include "compile/sparse_compiler.hpp"

namespace esesim {

/// Runs the fixed-point reference again, and says which tensor lost most against `loaded`, the
/// network before pruning.
std::string worst_sparse_loss(Network loaded, const Compiled& compiled, const Stimulus& stimulus,
                              const sparse::Params& params);

}  // namespace esesim
