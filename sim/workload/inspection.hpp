#pragma once

#include <string>

#include "support/json.hpp"

namespace esesim {

/// What `esesim inspect` says of a file, for the terminal and for `--json`.
struct Inspection {
  std::string text;
  Json json = Json::object();
};

}  // namespace esesim
