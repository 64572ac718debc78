#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

/// The lines of memory traces, in our own form and those of Ramulator 2, DRAMsim3 and DRAMSys.
namespace esesim {

struct TraceLine {
  std::uint64_t address = 0;
  bool write = false;
  std::uint64_t cycle = 0;
  std::uint64_t bytes = 1;  ///< the length of the access
};

/// Takes a trace's lines in order. It refuses any but requests, blanks, comments and a heading.
class TraceLineParser {
 public:
  /// Gives nothing for a line with no request.
  std::optional<TraceLine> parse(std::string_view line);

 private:
  /// Whether the line is text that may still stand above the requests.
  bool take_heading(std::string_view line);
  [[nodiscard]] TraceLine address_first(std::string_view address, std::string_view rest) const;

  /// How far into the file the parser is. After a title, one more line of text is taken, but only
  /// if it names the columns.
  enum class Stage : std::uint8_t { start, title, requests };
  Stage stage_ = Stage::start;
  std::optional<bool> third_column_is_time_;  ///< This is set if a heading names that column.
};

}  // namespace esesim
