#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "support/files.hpp"

namespace esesim {

enum class ExitStatus : std::uint8_t {
  ok = 0,
  check_failed = 1,
  bad_input = 2,
  simulation_fault = 3
};

struct Option {
  std::string name;   ///< "workload,w" also gives a short form
  std::string value;  ///< as help shows it; empty for a switch. Only OPTIONS may start with --
  std::string help;
  bool repeats = false;
};

/// What the user typed after a command's name.
struct Arguments {
  std::vector<std::string> operands;
  std::map<std::string, std::vector<std::string>> options;  ///< by long name

  [[nodiscard]] bool has(const std::string& name) const { return options.contains(name); }
  /// Every value of an option that repeats.
  [[nodiscard]] std::vector<std::string> all(const std::string& name) const;
  [[nodiscard]] std::optional<std::string> text(const std::string& name) const;
  /// An option's value. Refuses if the option is missing.
  [[nodiscard]] std::string required(const std::string& name) const;
  /// An option's value as a whole number, which is refused unless it is from `low` to `high`.
  [[nodiscard]] std::optional<std::size_t> count(const std::string& name, std::size_t low,
                                                 std::size_t high) const;
};

/// A command as data, from which come its parser and its help.
struct Command {
  std::string name;
  /// As the help shows them: "" for none, "X" for one, "[X]" for at most one, "X..." for one or
  /// more.
  std::string operands;
  std::string summary;
  std::vector<Option> options;
  ExitStatus (*run)(const Arguments&);
};

/// Parses with Boost.Program_options, and refuses what the command does not take.
Arguments parse_arguments(const Command& command, const std::vector<std::string>& words);
std::string help_text(const Command& command);

/// Writes to standard output, and refuses if that fails.
void print(std::string_view text);
/// Reports bad input or a simulation fault on standard error, and returns `status`.
ExitStatus complain(const std::string& message, ExitStatus status);

}  // namespace esesim
