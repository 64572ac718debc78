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
  std::uint64_t bytes = 1;  ///< from `address` on
};

/// Takes a trace's lines in order. It refuses any but requests, blanks, comments and a heading.
class TraceLineParser {
 public:
  /// Nothing for a line with no request.
  std::optional<TraceLine> parse(std::string_view line);

 private:
  /// Whether the line is text that may still stand above the requests.
  bool take_heading(std::string_view line);
  [[nodiscard]] TraceLine address_first(std::string_view address, std::string_view rest) const;

  /// What has been passed. A title may stand above a heading only if that names the columns.
  enum class Stage : std::uint8_t { start, title, requests };
  Stage stage_ = Stage::start;
  std::optional<bool> third_column_is_time_;  ///< if a heading names that column
};

}  // namespace esesim
