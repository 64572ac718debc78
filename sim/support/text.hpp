#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace esesim {

std::string lower_case(std::string_view text);
std::string_view trimmed(std::string_view text);
std::vector<std::string> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& parts, std::string_view separator);

/// 1234567 as "1,234,567".
std::string with_commas(std::uint64_t number);
/// Control characters as escapes, so that users' text cannot break a line or drive a terminal.
std::string printable(std::string_view text);
/// The candidate that the fewest edits turn `word` into.
std::string nearest(std::string_view word, const std::vector<std::string>& candidates);

/// Nothing unless the whole text, but for blanks around it, is a number.
std::optional<double> number_in(std::string_view text);

// These refuse anything else, in words that name `what` and its range.
std::int64_t parse_integer(std::string_view what, std::string_view text, std::int64_t low,
                           std::int64_t high);
double parse_real(std::string_view what, std::string_view text, double low, double high);
bool parse_flag(std::string_view what, std::string_view text);
/// The index of `text` among `choices`, in any letter case.
std::size_t parse_choice(std::string_view what, std::string_view text,
                         const std::vector<std::string>& choices);

}  // namespace esesim
