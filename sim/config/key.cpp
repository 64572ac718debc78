#include "config/key.hpp"

#include <algorithm>
#include <bit>

#include "support/error.hpp"

namespace esesim {

bool Key::applies_to(const Design& design) const {
  return engines.empty() || std::ranges::find(engines, design.engine) != engines.end();
}

Key integer_key(std::string name, const Field<unsigned>& field, unsigned low, unsigned high,
                std::string help) {
  const auto set = [=](Design& design, std::string_view text) {
    field(design) = static_cast<unsigned>(parse_integer(name, text, low, high));
  };
  return {std::move(name),
          std::move(help),
          fmt::format("{} to {}", low, high),
          set,
          [=](Design design) { return std::int64_t{field(design)}; },
          {},
          static_cast<double>(high)};
}

Key power_of_two_key(std::string name, const Field<unsigned>& field, unsigned low, unsigned high,
                     std::string help) {
  Key key = integer_key(std::move(name), field, low, high, std::move(help));
  key.range = "a power of two from " + key.range;
  key.set = [field, any = key.set, what = key.name, range = key.range](Design& design,
                                                                       std::string_view text) {
    any(design, text);
    if (!std::has_single_bit(field(design))) {
      refuse("{} must be {}, not '{}'", what, range, text);
    }
  };
  return key;
}

Key real_key(std::string name, const Field<double>& field, double low, double high,
             std::string help) {
  const auto set = [=](Design& design, std::string_view text) {
    field(design) = parse_real(name, text, low, high);
  };
  return {std::move(name),
          std::move(help),
          fmt::format("{:g} to {:g}", low, high),
          set,
          [=](Design design) { return field(design); },
          {},
          high};
}

Key flag_key(std::string name, const Field<bool>& field, std::string help) {
  const auto set = [=](Design& design, std::string_view text) {
    field(design) = parse_flag(name, text);
  };
  return {std::move(name), std::move(help), "true, false", set,
          [=](Design design) { return field(design); }};
}

std::string value_text(const KeyValue& value) {
  return std::visit(
      []<class T>(const T& held) -> std::string {
        if constexpr (std::is_same_v<T, std::monostate>) {
          return "null";
        } else {
          return fmt::format("{}", held);
        }
      },
      value);
}

}  // namespace esesim
