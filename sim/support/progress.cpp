#include "support/progress.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

namespace esesim {

void ProgressBar::show(double share, const std::string& note) {
  const double elapsed_s =
      std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  if (elapsed_s < next_draw_s_ || isatty(STDERR_FILENO) == 0) {
    return;
  }
  next_draw_s_ = elapsed_s + 0.1;
  constexpr std::size_t width = 30;
  const std::string bar(static_cast<std::size_t>(std::clamp(share, 0.0, 1.0) * width), '#');
  const std::string left =
      share > 0 ? fmt::format(", {:.0f} s left", elapsed_s * (1 - share) / share) : "";
  std::fputs(
      fmt::format("\r{} [{:.<{}}] {:3.0f}%{} {}\033[K", label_, bar, width, 100 * share, left, note)
          .c_str(),
      stderr);
  drawn_ = true;
}

void ProgressBar::show_count(std::size_t done, std::size_t count, const std::string& note) {
  show(static_cast<double>(done) / static_cast<double>(count),
       fmt::format("({} of {}) {}", done, count, note));
}

void ProgressBar::clear() {
  if (drawn_) {
    std::fputs("\r\033[K", stderr);
    drawn_ = false;
  }
}

}  // namespace esesim
