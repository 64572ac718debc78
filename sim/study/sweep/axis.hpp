#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace esesim {

inline constexpr std::size_t most_sweep_points = 100'000;

/// A key that a sweep varies.
struct Axis {
  std::string key;
  std::vector<std::string> values;  ///< as `--set` would take them, each once
};

/// Reads `KEY=ITEM,ITEM,...`. An item is a value or a range: `1..8` counts, `8..64+8` adds and
/// `4..256x2` multiplies. The key must exist; its values are judged point by point.
Axis parse_axis(std::string_view text);

}  // namespace esesim
