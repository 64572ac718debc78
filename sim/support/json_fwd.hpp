#pragma once

#include <nlohmann/json_fwd.hpp>

namespace esesim {

/// Keeps keys in the order in which they were added. Headers need only this file.
using Json = nlohmann::ordered_json;

}  // namespace esesim
