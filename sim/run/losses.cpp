#include "run/losses.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "report/text_lines.hpp"

namespace esesim {

void Losses::round(const std::string& name, std::span<float> values, int fraction_bits,
                   std::int32_t limit) {
  const double step = std::ldexp(1.0, -fraction_bits);
  Difference saturation;
  Difference rounding;
  for (float& value : values) {
    const double held = std::clamp<double>(value, -limit * step, limit * step);
    const double rounded = std::floor(held / step + 0.5) * step;
    saturation.add(held, value);
    rounding.add(rounded, held);
    value = static_cast<float>(rounded);
  }
  errors_[{name, Cause::saturation}] += saturation;
  errors_[{name, Cause::rounding}] += rounding;
}

std::string Losses::worst(const Keys& keys) const {
  const auto found = std::ranges::max_element(
      errors_, {}, [](const auto& entry) { return entry.second.percent(); });
  if (found == errors_.end()) {
    return {};
  }
  const std::array<std::string, 5> causes = {
      "pruning (try prune.density)",
      fmt::format("the rounding of its weights (try {})", keys.weights),
      "saturation (try a --calibration that covers the input)",
      fmt::format("rounding (try {})", keys.rounding),
      fmt::format("its activation table (try {})", keys.table)};
  const auto& [name, cause] = found->first;
  return fmt::format("{} lost most: {}% to {}.", name, figure_text(found->second.percent()),
                     causes.at(static_cast<std::size_t>(cause)));
}

}  // namespace esesim
