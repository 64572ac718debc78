#include "support/text.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <cctype>
#include <charconv>
#include <cmath>
#include <numeric>
#include <optional>

#include "support/error.hpp"

namespace esesim {
namespace {

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t replace = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = std::exchange(row[j], std::min({row[j] + 1, row[j - 1] + 1, replace}));
    }
  }
  return row.back();
}

}  // namespace

std::optional<double> number_in(std::string_view text) {
  text = trimmed(text);
  text.remove_prefix(text.starts_with('+') && !text.starts_with("+-") ? 1 : 0);
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(value)
                                                                  : std::nullopt;
}

std::string lower_case(std::string_view text) {
  return boost::to_lower_copy(std::string(text), std::locale::classic());
}

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(blanks)));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts;
  for (std::size_t end = 0; end != std::string_view::npos; text.remove_prefix(end + 1)) {
    end = text.find(separator);
    parts.emplace_back(text.substr(0, end));
  }
  return parts;
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  return fmt::to_string(fmt::join(parts, separator));
}

std::string with_commas(std::uint64_t number) {
  return fmt::format("{}", fmt::group_digits(number));
}

std::string printable(std::string_view text) {
  std::string shown;
  for (const char letter : text) {
    const auto code = static_cast<unsigned char>(letter);
    shown += std::iscntrl(code) != 0 ? fmt::format("\\x{:02x}", code) : std::string(1, letter);
  }
  return shown;
}

std::string nearest(std::string_view word, const std::vector<std::string>& candidates) {
  word = word.substr(0, 64);
  // A dotted name also answers to its last part.
  return std::ranges::min(candidates, {}, [&](std::string_view candidate) {
    return std::min(2 * edit_distance(word, candidate),
                    2 * edit_distance(word, candidate.substr(candidate.rfind('.') + 1)) + 1);
  });
}

std::int64_t parse_integer(std::string_view what, std::string_view text, std::int64_t low,
                           std::int64_t high) {
  const std::optional<double> value = number_in(text);
  if (!value || *value != std::floor(*value) || *value < static_cast<double>(low) ||
      *value > static_cast<double>(high)) {
    refuse("{} must be a whole number from {} to {}, not '{}'", what, low, high, text);
  }
  return static_cast<std::int64_t>(*value);
}

double parse_real(std::string_view what, std::string_view text, double low, double high) {
  const std::optional<double> value = number_in(text);
  if (!value || std::isnan(*value) || *value < low || *value > high) {
    refuse("{} must be a number from {:g} to {:g}, not '{}'", what, low, high, text);
  }
  return *value;
}

bool parse_flag(std::string_view what, std::string_view text) {
  const std::vector<std::string> words = {"false", "true", "no", "yes", "off", "on", "0", "1"};
  const auto found = std::ranges::find(words, lower_case(trimmed(text)));
  if (found == words.end()) {
    refuse("{} must be true or false, not '{}'", what, text);
  }
  return (found - words.begin()) % 2 == 1;
}

std::size_t parse_choice(std::string_view what, std::string_view text,
                         const std::vector<std::string>& choices) {
  const auto found = std::ranges::find(choices, lower_case(trimmed(text)), lower_case);
  if (found == choices.end()) {
    refuse("{} must be one of {}, not '{}'", what, join(choices, ", "), text);
  }
  return static_cast<std::size_t>(found - choices.begin());
}

}  // namespace esesim
