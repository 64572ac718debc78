#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "support/json_fwd.hpp"

namespace esesim {

/// The lines of a text report: a label, and beside it items that wrap at 100 columns.
class TextLines {
 public:
  void add(std::string_view label, const std::vector<std::string>& items,
           std::string_view separator = ", ");
  /// Wraps between words.
  void add_sentence(std::string_view label, const std::string& sentence);
  /// Adds lines that are already laid out.
  void add_text(std::string_view lines) { text_ += lines; }
  void add_blank() { text_ += '\n'; }
  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  std::string text_;
};

/// A JSON number, rounded, with commas.
std::string count_text(const Json& number);
/// With at least three significant digits.
std::string figure_text(double number);
/// "1 step" or "4 steps".
std::string plural(const Json& number, std::string_view noun);

}  // namespace esesim
