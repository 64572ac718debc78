#include "graph/window.hpp"

#include <algorithm>

#include "common/types.hpp"
#include "support/error.hpp"

namespace esesim {

Taps WindowAxis::taps(std::size_t output, std::size_t inputs) const {
  // Places count from the start of the padding.
  const auto taps_before = [&](std::size_t place) {
    const std::size_t start = std::min(place, output * stride);
    return std::min<std::size_t>(kernel, ceil_div(place - start, dilation));
  };
  const std::size_t first = taps_before(pad_before);
  return {first, taps_before(pad_before + inputs) - first,
          taps_before(pad_before + inputs + pad_after)};
}

void WindowAxis::pad_to_same(std::size_t inputs) {
  outputs = ceil_div(inputs, stride);
  const std::size_t padding = std::max(reach(), inputs) - inputs;
  pad_before = padding / 2;
  pad_after = padding - pad_before;
}

std::size_t WindowAxis::count_windows(std::size_t inputs, bool round_up) const {
  const std::size_t padded = pad_before + inputs + pad_after;
  const std::size_t slack = round_up ? stride - 1 : 0;
  if (span() > padded + slack) {
    refuse("a window of {} does not fit an input of {}", span(), padded);
  }
  const std::size_t count = (padded + slack - span()) / stride + 1;
  const bool last_is_outside = (count - 1) * stride >= pad_before + inputs;
  return round_up && last_is_outside ? count - 1 : count;
}

bool SlidingWindow::is_over_all() const {
  const auto covers = [](const WindowAxis& axis, std::size_t inputs) {
    return axis.kernel == inputs && axis.span() == inputs && axis.pad_before == 0 &&
           axis.outputs == 1;
  };
  return groups == 1 && covers(rows, input.height) && covers(columns, input.width);
}

std::size_t largest_divisor(std::size_t number, std::size_t limit) {
  std::size_t divisor = std::clamp<std::size_t>(limit, 1, number);
  while (number % divisor != 0) {
    --divisor;
  }
  return divisor;
}

}  // namespace esesim
