#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>

#include "support/json_fwd.hpp"

namespace esesim {

/// Indented, with a final newline. Bytes that are not UTF-8 are replaced.
inline std::string json_text(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

}  // namespace esesim
