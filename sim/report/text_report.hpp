#pragma once

#include <string>

#include "support/json_fwd.hpp"

namespace esesim {

/// A run's JSON report on one screen.
std::string text_report(const Json& report);

}  // namespace esesim
