#pragma once

#include <string>

#include "compile/dense/dense_compiler.hpp"

namespace esesim {

/// Runs the exact reference again, and says which tensor lost most against `loaded`, whose layers
/// must all have their weights.
std::string worst_dense_loss(const Cnn& loaded, const dense::CompiledCnn& compiled,
                             const Images& images);

}  // namespace esesim
