#include "support/version.hpp"

namespace esesim {

std::string version() { return ESESIM_VERSION; }

}  // namespace esesim
