#include "study/sweep/sweep_grid.hpp"

#include <algorithm>

#include "config/design_file.hpp"
#include "config/keys.hpp"
#include "support/error.hpp"

namespace esesim {

SweepGrid::SweepGrid(RunRequest base, const std::vector<std::string>& varied)
    : base_(std::move(base)) {
  for (const std::string& text : varied) {
    at_place("--vary " + text, [&] {
      Axis axis = parse_axis(text);
      if (axis_of(axis.key)) {
        refuse("'{}' is varied twice", axis.key);
      }
      size_ *= axis.values.size();
      if (size_ > most_sweep_points) {
        refuse("this makes {} points, past the limit of {}", with_commas(size_),
               with_commas(most_sweep_points));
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
