#pragma once

#include "run/run.hpp"

namespace esesim {

/// A key that a sweep varies.
struct Axis {
  std::string key;
  std::vector<std::string> values;  ///< as `--set` would take them, each once
};

/// Reads `KEY=ITEM,ITEM,...`. An item is a value or a range: `1..8` counts, `8..64+8` adds and
/// `4..256x2` multiplies. The key must exist; its values are judged point by point.
Axis parse_axis(std::string_view text);

/// Every combination of some axes' values around one request. Points are numbered with the last
/// axis changing fastest.
class SweepGrid {
 public:
  /// `varied` are the texts of `--vary`.
  SweepGrid(RunRequest base, const std::vector<std::string>& varied);

  [[nodiscard]] const RunRequest& base() const { return base_; }
  [[nodiscard]] const std::vector<Axis>& axes() const { return axes_; }
  [[nodiscard]] std::size_t size() const { return size_; }
  /// The axis that varies `key`, if any does.
  [[nodiscard]] std::optional<std::size_t> axis_of(std::string_view key) const;

  /// A point's value on each axis.
  [[nodiscard]] std::vector<std::string> values(std::size_t point) const;
  /// A point's run. Refuses a point that is no valid design.
  [[nodiscard]] RunRequest request(std::size_t point) const;

 private:
  RunRequest base_;
  std::vector<Axis> axes_;
  std::size_t size_ = 1;
};

}  // namespace esesim
