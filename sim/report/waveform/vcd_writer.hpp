#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "common/probe.hpp"
#include "support/output_file.hpp"

namespace esesim {

/// Streams a value change dump (IEEE 1364, section 18) through a buffer of fixed size.
class VcdWriter {
 public:
  /// Writes the header. Dots in the signals' names make the scopes.
  VcdWriter(OutputFile& file, const Probes& signals);

  /// Writes every signal's first value. Times are in picoseconds, and never go back.
  void begin(std::uint64_t time, const std::vector<std::int64_t>& values);
  /// Writes nothing if the signal has that value already.
  void set(std::uint64_t time, std::size_t signal, std::int64_t value) {
    if (value != variables_[signal].value) {
      move_to(time);
      write_value(variables_[signal], value);
    }
  }
  void end(std::uint64_t time);

 private:
  struct Variable {
    std::int64_t value = 0;
    unsigned bits = 1;
    std::string ending;  ///< of a change's line: the identifier code and the line feed
  };

  void declare(const Probes& signals);
  void move_to(std::uint64_t time);
  void write_value(Variable& variable, std::int64_t value);
  void append(std::string_view text);
  void flush();

  OutputFile& file_;
  std::vector<Variable> variables_;
  std::vector<char> buffer_;
  std::size_t used_ = 0;
  std::uint64_t time_ = UINT64_MAX;
};

/// A signal's name with its range of bits, as the dump's readers spell it.
std::string vcd_reference(const Probe& signal);

/// Goes from the scopes in `open` to those in `wanted`, leaving and entering as few as it can.
template <class Leave, class Enter>
void walk_scopes(std::vector<std::string>& open, const std::vector<std::string>& wanted,
                 const Leave& leave, const Enter& enter) {
  const auto shared = std::ranges::mismatch(open, wanted).in1 - open.begin();
  for (; std::ssize(open) > shared; open.pop_back()) {
    leave(open.back());
  }
  while (open.size() < wanted.size()) {
    enter(open.emplace_back(wanted[open.size()]));
  }
}

}  // namespace esesim
