#pragma once

#include "config/key.hpp"

namespace esesim {

/// Every key, in the order in which they are shown.
const std::vector<Key>& all_keys();
/// The key of that name in any letter case, or a refusal that names the nearest.
const Key& find_key(std::string_view name);

/// Refuses settings that are each in range but do not go together.
void check_design(const Design& design);

/// The part of the table that describes the memories and the link to the host.
std::vector<Key> memory_keys();
void check_memory(const Design& design);

}  // namespace esesim
