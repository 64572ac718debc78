#pragma once

#include <algorithm>
#include <string>
#include <vector>

namespace esesim {

/// Goes from the scopes in `open` to those in `wanted`, leaving and entering as few as it can.
template <class Leave, class Enter>
void walk_scopes(std::vector<std::string>& open, const std::vector<std::string>& wanted,
                 const Leave& leave, const Enter& enter) {
  const auto shared = std::ranges::mismatch(open, wanted).in1 - open.begin();
  for (; std::ssize(open) > shared; open.pop_back()) {
    leave(open.back());
  }
  while (open.size() < wanted.size()) {
    enter(open.emplace_back(wanted[open.size()]));
  }
}

}  // namespace esesim
