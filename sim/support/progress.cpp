#include "support/progress.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <utility>

namespace esesim {

ProgressBar::ProgressBar(std::string label) : label_(std::move(label)) {}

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

void ProgressBar::clear() {
  if (std::exchange(drawn_, false)) {
    std::fputs("\r\033[K", stderr);
  }
}

}  // namespace esesim
