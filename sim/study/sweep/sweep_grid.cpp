#include "study/sweep/sweep_grid.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "config/design_file.hpp"
#include "config/keys.hpp"
#include "support/error.hpp"

namespace esesim {
namespace {

constexpr std::size_t max_sweep_points = 100'000;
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
  for (double value = first; value <= last * (1 + 1e-12) && values.size() <= max_sweep_points;) {
    values.push_back(fmt::format("{:.12g}", value));
    const auto count = static_cast<double>(values.size());
    value = adds ? first + count * step : first * std::pow(step, count);
  }
  return values;
}

/// The values that one item of a comma-separated list stands for. The name of a file is no range.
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
    if (axis.values.size() > max_sweep_points) {
      refuse("this is past the limit of {} points", with_commas(max_sweep_points));
    }
  }
  return axis;
}

SweepGrid::SweepGrid(RunRequest base, const std::vector<std::string>& varied)
    : base_(std::move(base)) {
  for (const std::string& text : varied) {
    at_place("--vary " + text, [&] {
      Axis axis = parse_axis(text);
      if (axis_of(axis.key)) {
        refuse("'{}' is varied twice", axis.key);
      }
      size_ *= axis.values.size();
      if (size_ > max_sweep_points) {
        refuse("this makes {} points, past the limit of {}", with_commas(size_),
               with_commas(max_sweep_points));
      }
      axes_.push_back(std::move(axis));
    });
  }
  for (const Axis& axis : axes_) {
    if (!axis_of("engine") && !find_key(axis.key).applies_to(base_.design)) {
      refuse("--vary {}: the engine of {} has no such key", axis.key, base_.design.name);
    }
  }
}

std::optional<std::size_t> SweepGrid::axis_of(std::string_view key) const {
  const auto found = std::ranges::find(axes_, key, &Axis::key);
  return found == axes_.end() ? std::nullopt : std::optional<std::size_t>(found - axes_.begin());
}

std::vector<std::string> SweepGrid::values(std::size_t point) const {
  std::vector<std::string> values;
  std::size_t stride = size_;
  for (const Axis& axis : axes_) {
    stride /= axis.values.size();
    values.push_back(axis.values[point / stride % axis.values.size()]);
  }
  return values;
}

RunRequest SweepGrid::request(std::size_t point) const {
  RunRequest request = base_;
  const std::vector<std::string> chosen = values(point);
  if (const auto engine = axis_of("engine")) {  // it decides which other keys there are
    set_key(request.design, "engine", chosen[*engine]);
  }
  for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
    set_key(request.design, axes_[axis].key, chosen[axis]);
  }
  check_design(request.design);
  return request;
}

}  // namespace esesim
