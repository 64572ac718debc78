#include "run/advice.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "config/keys.hpp"
#include "support/text.hpp"

namespace esesim {

unsigned max_setting(std::string_view key) { return static_cast<unsigned>(find_key(key).max); }

Remedy Remedy::of(std::string_view key, std::uint64_t value, double saved_cycles) {
  return value > max_setting(key) ? Remedy()
                                  : Remedy{{fmt::format("{}={}", key, value)}, saved_cycles};
}

void Remedy::add(std::string_view key, std::string_view value) {
  const std::string prefix = fmt::format("{}=", key);
  std::erase_if(settings, [&](const std::string& setting) { return setting.starts_with(prefix); });
  settings.push_back(prefix + std::string(value));
}

void Remedy::keep_better(Remedy other) {
  if (other.saved_cycles > saved_cycles) {
    *this = std::move(other);
  }
}

bool worth_trying(const Remedy& remedy, double run_cycles) {
  return !remedy.settings.empty() && remedy.saved_cycles >= std::max(2.0, 0.015 * run_cycles);
}

Advice advise(std::vector<Cause> causes, double run_cycles) {
  std::ranges::stable_sort(causes, std::greater(), &Cause::rank);
  const auto advice = [&](const Cause& cause) {
    return worth_trying(cause.remedy, run_cycles) ? cause.remedy.settings
                                                  : std::vector<std::string>();
  };
  const auto saving = [&](const Cause& cause) {
    return advice(cause).empty() ? 0 : cause.remedy.saved_cycles;
  };
  const auto what_helps = [&](const Cause& cause) {
    if (!advice(cause).empty()) {
      return "try " + join(advice(cause), " ");
    }
    return fmt::format("no key would help{}, but {}", cause.remedy.saved_cycles > 0 ? " much" : "",
                       cause.otherwise);
  };
  const Cause& first = causes.at(0);
  const bool first_helps = !advice(first).empty();
  const Cause& second =
      first_helps ? causes.at(1)
                  : *std::ranges::max_element(causes.begin() + 1, causes.end(), {}, saving);
  const bool repeats = first_helps && advice(second) == advice(first);
  return {fmt::format("{} ({}; {}), then {} ({}{})", first.words, first.size, what_helps(first),
                      second.words, second.size, repeats ? "" : "; " + what_helps(second)),
          advice(first_helps ? first : second)};
}

}  // namespace esesim
