#pragma once

#include <algorithm>
#include <functional>
#include <vector>

namespace esesim {

/// A vector of what `function`, which may be a member, gives for each element of `range`.
template <class Range, class Function>
auto transformed(const Range& range, const Function& function) {
  std::vector<std::decay_t<decltype(std::invoke(function, *range.begin()))>> results;
  results.reserve(static_cast<std::size_t>(range.size()));
  std::ranges::transform(range, std::back_inserter(results), function);
  return results;
}

}  // namespace esesim
