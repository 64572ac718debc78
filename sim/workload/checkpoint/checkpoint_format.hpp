#pragma once

#include <memory>

#include "support/array_file.hpp"
#include "support/files.hpp"

namespace esesim {

/// Opens a checkpoint by what it holds, whatever it is called.
std::shared_ptr<const ArrayFile> open_checkpoint_file(const Path& path);

}  // namespace esesim
