#pragma once

#include <string>

#include "workload/checkpoint/checkpoint.hpp"

namespace esesim {

/// A workload file for a checkpoint, to be saved beside it. Layers are guessed from the tensors'
/// names and shapes, and ordered so that their sizes follow on. Empty if there are none.
std::string suggest_workload(const Checkpoint& checkpoint);

}  // namespace esesim
