#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "support/error.hpp"
#include "support/files.hpp"

namespace esesim {

/// A text file, line by line, for readers whose refusals give the file and line. Lines end in LF,
/// CRLF or CR, and a byte-order mark is dropped.
class LineReader {
 public:
  LineReader(const Path& path, std::uint64_t most_bytes);

  /// Nothing at the end of the file.
  std::optional<std::string_view> next();
  /// The same, past blank lines and those that start with one of `comment_marks`.
  std::optional<std::string_view> next_filled(std::string_view comment_marks);
  [[nodiscard]] std::size_t bytes_left() const { return text_.size() - position_; }

  /// Runs `read`, and puts the file and the last line given in front of any refusal.
  template <class Read>
  auto with_place(const Read& read) {
    try {
      return read();
    } catch (const InputError& error) {
      refuse("{}{}: {}", name_, ended_ ? "" : fmt::format(":{}", line_), error.what());
    }
  }

 private:
  std::string name_;
  std::string text_;
  std::size_t position_ = 0;
  std::size_t line_ = 0;
  std::size_t next_feed_ = 0;
  bool ended_ = false;
};

/// Removes the first word from `line`; empty if there is none. Words lie between blanks or commas.
inline std::string_view take_word(std::string_view& line) {
  const auto separates = [](char letter) {
    return letter == ' ' || letter == '\t' || letter == ',';
  };
  std::size_t first = 0;
  while (first < line.size() && separates(line[first])) {
    ++first;
  }
  std::size_t end = first;
  while (end < line.size() && !separates(line[end])) {
    ++end;
  }
  const std::string_view word = line.substr(first, end - first);
  line.remove_prefix(end);
  return word;
}

/// The first word of `line` as a whole number, as `parse_integer` reads and refuses it.
std::size_t take_count(std::string_view& line, std::string_view what, std::size_t low,
                       std::size_t high);

/// Users' text, cut to a length that suits a message.
std::string excerpt(std::string_view text);

}  // namespace esesim
