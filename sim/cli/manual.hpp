#pragma once

#include "cli/command.hpp"

/// Help in other forms, made from the commands and the table of keys so that it cannot go stale.
namespace esesim {

/// In roff.
std::string man_page(const std::vector<Command>& commands);
std::string bash_completion(const std::vector<Command>& commands);

}  // namespace esesim
