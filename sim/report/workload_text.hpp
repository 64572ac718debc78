#pragma once

#include <string>

#include "support/json_fwd.hpp"

namespace esesim {

/// What `summarise_workload` found, as a table of layers.
std::string workload_text(const Json& summary);

}  // namespace esesim
