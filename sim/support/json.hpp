#pragma once

#include <nlohmann/json.hpp>
#include <string>

#include "support/json_fwd.hpp"

namespace esesim {

/// Indented, with a final newline. Bytes that are not UTF-8 are replaced.
inline std::string json_text(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace esesim
