#include "workload/line_reader.hpp"

#include <charconv>

#include "support/text.hpp"

namespace esesim {

LineReader::LineReader(const Path& path, std::uint64_t most_bytes)
    : name_(path.string()), text_(read_file(path, most_bytes)) {
  if (text_.find('\0') != std::string::npos) {
    refuse("{} is not plain text: unpack it, or save it as UTF-8", name_);
  }
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  position_ = text_.starts_with(byte_order_mark) ? byte_order_mark.size() : 0;
}

std::optional<std::string_view> LineReader::next() {
  ended_ = position_ >= text_.size();
  if (ended_) {
    return std::nullopt;
  }
  if (next_feed_ <= position_) {
    next_feed_ = std::min(text_.size(), text_.find('\n', position_));
  }
  std::string_view line = std::string_view(text_).substr(position_, next_feed_ - position_);
  line = line.substr(0, line.find('\r'));
  position_ += line.size();
  position_ = std::min(text_.size(), position_ + (position_ + 1 == next_feed_ ? 2 : 1));
  ++line_;
  return line;
}

std::optional<std::string_view> LineReader::next_filled(std::string_view comment_marks) {
  while (const auto line = next()) {
    const std::size_t first = line->find_first_not_of(" \t");
    if (first != std::string_view::npos &&
        comment_marks.find((*line)[first]) == std::string::npos) {
      return line;
    }
  }
  return std::nullopt;
}

std::size_t take_count(std::string_view& line, std::string_view what, std::size_t low,
                       std::size_t high) {
  const std::string_view word = take_word(line);
  std::size_t value = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
  if (error == std::errc() && end == word.data() + word.size() && value >= low && value <= high) {
    return value;
  }
  if (word.empty()) {
    refuse("{} is missing", what);
  }
  return static_cast<std::size_t>(parse_integer(what, excerpt(word), static_cast<std::int64_t>(low),
                                                static_cast<std::int64_t>(high)));
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t most_letters = 60;
  return printable(text.substr(0, most_letters)) + (text.size() > most_letters ? "..." : "");
}

}  // namespace esesim
