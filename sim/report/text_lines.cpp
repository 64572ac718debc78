#include "report/text_lines.hpp"

#include <fmt/core.h>

#include <cmath>

#include "support/json.hpp"
#include "support/text.hpp"

namespace esesim {

void TextLines::add(std::string_view label, const std::vector<std::string>& items,
                    std::string_view separator) {
  constexpr std::size_t label_width = 12;
  constexpr std::size_t line_width = 100;
  std::string line = fmt::format("{:<{}}", label, label_width);
  for (const std::string& item : items) {
    const std::string shown = printable(item);
    if (&item == items.data()) {
      line += shown;
    } else if (line.size() + separator.size() + shown.size() < line_width) {
      line.append(separator).append(shown);
    } else {
      text_.append(line).append(trimmed(separator)).push_back('\n');
      line = std::string(label_width, ' ') + shown;
    }
  }
  text_.append(line).push_back('\n');
}

void TextLines::add_sentence(std::string_view label, const std::string& sentence) {
  add(label, split(sentence, ' '), " ");
}

std::string count_text(const Json& number) {
  return with_commas(number.is_number_float()
                         ? static_cast<std::uint64_t>(std::llround(number.get<double>()))
                         : number.get<std::uint64_t>());
}

std::string figure_text(double number) {
  if (number >= 999.95) {
    return count_text(number);
  }
  return number >= 10 ? fmt::format("{:.1f}", number) : fmt::format("{:.3g}", number);
}

std::string plural(const Json& number, std::string_view noun) {
  return fmt::format("{} {}{}", count_text(number), noun, number == 1 ? "" : "s");
}

}  // namespace esesim
