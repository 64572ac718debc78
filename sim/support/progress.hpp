#pragma once

#include <chrono>
#include <string>

namespace esesim {

/// A progress bar on standard error. It shows only on a terminal, once the work has taken a moment,
/// and clears itself.
class ProgressBar {
 public:
  explicit ProgressBar(std::string label);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { clear(); }

  /// `share` is from 0 to 1.
  void show(double share, const std::string& note = {});
  void clear();

 private:
  std::string label_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  double next_draw_s_ = 0.5;
  bool drawn_ = false;
};

}  // namespace esesim
