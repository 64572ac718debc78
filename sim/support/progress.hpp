#pragma once

#include <chrono>
#include <string>

namespace esesim {

/// A progress bar on standard error. It shows only on a terminal, once the work has taken a moment,
/// and clears itself.
class ProgressBar {
 public:
  explicit ProgressBar(std::string label) : label_(std::move(label)) {}
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { clear(); }

  /// Draws the bar with `share` of the work done, from 0 to 1, and `note` after it.
  void show(double share, const std::string& note = {});
  /// The same for work that is counted, with "(3 of 8)" in front of the note.
  void show_count(std::size_t done, std::size_t count, const std::string& note = {});
  void clear();

 private:
  std::string label_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  double next_draw_s_ = 0.5;
  bool drawn_ = false;
};

}  // namespace esesim
