#pragma once

#include "run/run.hpp"
#include "study/sweep/axis.hpp"

namespace esesim {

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

  /// One for each axis.
  [[nodiscard]] std::vector<std::string> values(std::size_t point) const;
  /// Refuses a point that is no valid design.
  [[nodiscard]] RunRequest request(std::size_t point) const;

 private:
  RunRequest base_;
  std::vector<Axis> axes_;
  std::size_t size_ = 1;
};

}  // namespace esesim
