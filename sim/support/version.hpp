#pragma once

#include <string>

namespace esesim {

/// As "major.minor.patch".
std::string version();

}  // namespace esesim
