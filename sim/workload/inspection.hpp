#pragma once

#include <string>
#include <vector>

#include "support/files.hpp"
#include "support/json.hpp"

namespace esesim {

/// What `esesim inspect` says of a file, for the terminal and for `--json`.
struct Inspection {
  std::string text;
  Json json = Json::object();
  std::vector<Path> files = {};  ///< any others that it refers to
};

}  // namespace esesim
