#include "study/dram/trace_line.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "support/error.hpp"
#include "support/line_reader.hpp"
#include "support/text.hpp"

namespace esesim {
namespace {

/// Spaces, tabs, commas, semicolons and quotes divide a trace's fields.
std::string_view take_trace_field(std::string_view& line) {
  return take_field(
      line, [](char c) { return c == ' ' || c == '\t' || c == ',' || c == ';' || c == '"'; });
}

/// Whether a field is one of some words in lower case, whatever its own case is.
template <std::size_t Count>
bool is_trace_word(std::string_view field, const std::array<std::string_view, Count>& words) {
  const auto same = [](char given, char letter) {
    return given == letter || (given >= 'A' && given <= 'Z' && given - 'A' + 'a' == letter);
  };
  return std::ranges::any_of(
      words, [&](std::string_view word) { return std::ranges::equal(field, word, same); });
}

/// Gives true for a word that says to write, false for one that says to read, or else nothing.
std::optional<bool> trace_direction(std::string_view field) {
  constexpr auto reads =
      std::to_array<std::string_view>({"r", "read", "ld", "rd", "p_mem_rd", "p_fetch", "ifetch"});
  constexpr auto writes =
      std::to_array<std::string_view>({"w", "write", "st", "wr", "p_mem_wr", "boff"});
  if (field.size() == 1 && (field[0] == 'R' || field[0] == 'W')) {  // the usual case, made quick
    return field[0] == 'W';
  }
  if (is_trace_word(field, reads)) {
    return false;
  }
  return is_trace_word(field, writes) ? std::optional(true) : std::nullopt;
}

bool has_hex_prefix(std::string_view field) {
  return field.size() >= 2 && field[0] == '0' && (field[1] == 'x' || field[1] == 'X');
}

/// Gives nothing unless the whole field is a number that fits.
std::optional<std::uint64_t> trace_number(std::string_view field, int base) {
  std::uint64_t number = 0;
  const char* const last = field.data() + field.size();
  const auto [end, error] = std::from_chars(field.data(), last, number, base);
  return error == std::errc() && end == last ? std::optional(number) : std::nullopt;
}

/// How an address without 0x is read. The tools differ on its base, so our own form refuses it.
enum class BareAddress : std::uint8_t { refused, decimal, hexadecimal };

std::uint64_t trace_address(std::string_view field, BareAddress bare) {
  std::optional<std::uint64_t> address;
  if (has_hex_prefix(field)) {
    address = trace_number(field.substr(2), 16);
  } else if (bare != BareAddress::refused) {
    address = trace_number(field, bare == BareAddress::decimal ? 10 : 16);
  }
  if (!address) {
    refuse("an address is hexadecimal, such as 0x1F40, and not beyond 64 bits; '{}' is not one",
           excerpt(field));
  }
  return *address;
}

std::uint64_t trace_cycle(std::string_view field) {
  if (const std::optional<std::uint64_t> cycle = trace_number(field, 10)) {
    return *cycle;
  }
  return cell_count(field, "the cycle", 0, std::uint64_t{1} << 53U);
}

void expect_trace_line_end(std::string_view rest) {
  if (const std::string_view extra = take_trace_field(rest); !extra.empty()) {
    refuse("'{}' follows the request", excerpt(extra));
  }
}

/// Ramulator 2: `LD 0x1F40` or `ST 8000`.
TraceLine direction_first(std::string_view direction, std::string_view rest) {
  const bool loads_or_stores = is_trace_word<2>(direction, {"ld", "st"});
  const std::uint64_t address = trace_address(
      take_trace_field(rest), loads_or_stores ? BareAddress::decimal : BareAddress::refused);
  expect_trace_line_end(rest);
  return {address, trace_direction(direction).value_or(false)};
}

/// DRAMSys: `12: (128) write 0x1F40 0xDATA`.
TraceLine cycle_first(std::string_view cycle, std::string_view rest) {
  constexpr std::int64_t max_bytes = 1 << 20;
  TraceLine line{.cycle = trace_cycle(cycle)};
  std::string_view field = take_trace_field(rest);
  if (field.starts_with('(') && field.ends_with(')')) {
    line.bytes = static_cast<std::uint64_t>(
        parse_integer("the length", excerpt(field.substr(1, field.size() - 2)), 1, max_bytes));
    field = take_trace_field(rest);
  }
  const std::optional<bool> write = trace_direction(field);
  if (!write) {
    refuse("read or write must follow the cycle, not '{}'", excerpt(field));
  }
  line.write = *write;
  line.address = trace_address(take_trace_field(rest), BareAddress::hexadecimal);
  if (std::string_view after_data = rest; has_hex_prefix(take_trace_field(after_data))) {
    rest = after_data;
  }
  expect_trace_line_end(rest);
  return line;
}

}  // namespace

/// Our own `0x1F40 R`, and DRAMsim3's `0x1F40 READ 12`.
TraceLine TraceLineParser::address_first(std::string_view address, std::string_view rest) const {
  const std::string_view direction = take_trace_field(rest);
  const std::string_view third = take_trace_field(rest);
  const bool dramsim = !third.empty() && direction.size() > 1;
  TraceLine line{trace_address(address, dramsim ? BareAddress::hexadecimal : BareAddress::refused)};
  const std::optional<bool> write = trace_direction(direction);
  if (!write) {
    refuse("R or W must follow the address, not '{}'", excerpt(direction));
  }
  line.write = *write;
  if (!third.empty()) {
    if (!third_column_is_time_.value_or(dramsim)) {
      refuse("'{}' follows the {}; if it is a time in cycles, head its column 'cycle'",
             excerpt(third), direction);
    }
    line.cycle = trace_cycle(third);
    expect_trace_line_end(rest);
  }
  return line;
}

bool TraceLineParser::take_heading(std::string_view line) {
  const bool names_columns = lower_case(line).find("addr") != std::string::npos;
  const std::string_view first = take_trace_field(line);
  const std::string_view second = take_trace_field(line);
  const std::string_view third = take_trace_field(line);
  // A request with a word that we do not know must not pass for a heading.
  const bool like_request = (first[0] >= '0' && first[0] <= '9') || trace_direction(first) ||
                            trace_direction(second) || has_hex_prefix(second) ||
                            has_hex_prefix(third) || (third.empty() && trace_number(second, 10));
  if (like_request || (stage_ == Stage::title && !names_columns)) {
    return false;
  }
  if (names_columns && !third.empty()) {
    third_column_is_time_ = is_trace_word<7>(
        third, {"cycle", "cycles", "clock", "clk", "time", "timestamp", "arrival"});
  }
  stage_ = names_columns ? Stage::requests : Stage::title;
  return true;
}

std::optional<TraceLine> TraceLineParser::parse(std::string_view line) {
  line = line.substr(0, line.find('#'));  // the rest is a comment
  std::string_view rest = line;
  const std::string_view first = take_trace_field(rest);
  if (first.empty() || (stage_ != Stage::requests && take_heading(line))) {
    return std::nullopt;
  }
  stage_ = Stage::requests;
  if (first.ends_with(':')) {
    return cycle_first(first.substr(0, first.size() - 1), rest);
  }
  if (!has_hex_prefix(first) && trace_direction(first)) {
    return direction_first(first, rest);
  }
  if (!has_hex_prefix(first) && !trace_number(first, 16)) {
    refuse("'{}' starts no request such as '0x1F40 R', 'LD 0x1F40' or '12: read 0x1F40'",
           excerpt(first));
  }
  return address_first(first, rest);
}

}  // namespace esesim
