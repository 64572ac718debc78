#include "study/sweep/axis.hpp"

#include <cctype>
#include <cmath>
#include <set>

#include "config/keys.hpp"
#include "support/error.hpp"

namespace esesim {
namespace {

constexpr std::string_view axis_forms =
    "a list is 1,2,4 and a range is 1..8, 8..64+8 (adding) or 4..256x2 (multiplying)";

std::vector<std::string> range_values(std::string_view range) {
  constexpr double largest = 1e10;
  const std::size_t dots = range.find("..");
  const std::string_view rest = range.substr(dots + 2);
  const std::size_t sign = rest.find_first_of("+xX*");
  const bool adds = sign == std::string_view::npos || rest[sign] == '+';
  const double first = parse_real("a range's start", range.substr(0, dots), 0, largest);
  const double last = parse_real("a range's end", rest.substr(0, sign), first, largest);
  const double step = sign == std::string_view::npos
                          ? 1
                          : parse_real("a range's step", rest.substr(sign + 1), 0, largest);
  if (adds ? step == 0 : step <= 1 || first == 0) {
    refuse("the range {} never grows", range);
  }
  if (sign == std::string_view::npos && (first != std::floor(first) || last != std::floor(last))) {
    refuse("a range of fractions needs a step, as in 0.1..0.5+0.1");
  }
  // Twelve digits are few enough that 0.1 + 2 x 0.1 is 0.3.
  std::vector<std::string> values;
  for (double value = first; value <= last * (1 + 1e-12) && values.size() <= most_sweep_points;) {
    values.push_back(fmt::format("{:.12g}", value));
    const auto count = static_cast<double>(values.size());
    value = adds ? first + count * step : first * std::pow(step, count);
  }
  return values;
}

std::vector<std::string> item_values(std::string_view item, bool names_file) {
  if (item.empty()) {
    refuse("a value is missing; {}", axis_forms);
  }
  if (names_file) {
    return {std::string(item)};
  }
  if (item.find("..") != std::string_view::npos && item.find("...") == std::string_view::npos) {
    return range_values(item);
  }
  // Other tools' lists and ranges: 1:8, 1-8, 1;2, "1 2", 1...8 and [1,2].
  const bool foreign = item.find_first_not_of("0123456789.:;- ") == std::string_view::npos &&
                       item.find_first_of(":;- ", 1) != std::string_view::npos;
  if (foreign || item.find("..") != std::string_view::npos || item.starts_with('[')) {
    refuse("cannot read '{}'; {}", item, axis_forms);
  }
  return {std::string(item)};
}

}  // namespace

Axis parse_axis(std::string_view text) {
  const std::size_t equals = text.find('=');
  if (equals == std::string_view::npos) {
    refuse("expected KEY=VALUES; {}", axis_forms);
  }
  Axis axis{find_key(text.substr(0, equals)).name, {}};
  std::set<std::string> seen;
  for (const std::string& item : split(text.substr(equals + 1), ',')) {
    for (std::string& value : item_values(trimmed(item), axis.key == "workload")) {
      if (seen.insert(value).second) {
        axis.values.push_back(std::move(value));
      }
    }
    if (axis.values.size() > most_sweep_points) {
      refuse("this is past the limit of {} points", with_commas(most_sweep_points));
    }
  }
  return axis;
}

}  // namespace esesim
