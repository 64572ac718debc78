#pragma once

#include "support/files.hpp"
#include "workload/inspection.hpp"

namespace esesim {

/// A bare checkpoint's tensors, and a workload file to start from.
Inspection inspect_checkpoint(const Path& path);

}  // namespace esesim
