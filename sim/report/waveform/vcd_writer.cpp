#include "report/waveform/vcd_writer.hpp"

#include <fmt/format.h>

#include <array>
#include <bit>
#include <cstring>
#include <set>

#include "support/embedded.hpp"
#include "support/text.hpp"

namespace esesim {
namespace {

constexpr std::size_t vcd_buffer_bytes = std::size_t{1} << 18U;
constexpr std::size_t max_vcd_line = 96;

constexpr auto digits_of_bytes = [] {
  std::array<std::array<char, 8>, 256> table{};
  for (unsigned byte = 0; byte < table.size(); ++byte) {
    for (unsigned bit = 0; bit < 8; ++bit) {
      table[byte][bit] = ((byte << bit) & 0x80U) != 0 ? '1' : '0';
    }
  }
  return table;
}();

/// Printable characters from `%` on: `#` and `$` are legal too, but trip simple readers.
std::string identifier_code(std::size_t index) {
  constexpr std::size_t letters = '~' - '%' + 1;
  std::string code;
  for (++index; index > 0; index = (index - 1) / letters) {
    code += static_cast<char>('%' + (index - 1) % letters);
  }
  return code;
}

std::string vcd_range(const Probe& signal) {
  return signal.bits > 1 ? fmt::format("[{}:0]", signal.bits - 1) : "";
}

/// For readers without the layout. State names hold users' text, which must not end the comment.
std::string states_comment(const Probe& signal) {
  std::string text = fmt::format("$comment states of {}:\n", signal.name);
  for (std::size_t value = 0; value < signal.labels.size(); ++value) {
    text +=
        fmt::format("  {} {}\n", value, join(split(printable(signal.labels[value]), '$'), "\\x24"));
  }
  return text + "$end\n";
}

}  // namespace

std::string vcd_reference(const Probe& signal) { return signal.name + vcd_range(signal); }

VcdWriter::VcdWriter(OutputFile& file, const Probes& signals)
    : file_(file), buffer_(vcd_buffer_bytes + max_vcd_line) {
  file_.write(fmt::format("$version esesim {} $end\n$timescale 1ps $end\n", version()));
  std::set<std::vector<std::string>> explained = {{}};
  for (const Probe& signal : signals) {
    if (explained.insert(signal.labels).second) {
      file_.write(states_comment(signal));
    }
  }
  declare(signals);
}

void VcdWriter::declare(const Probes& signals) {
  std::vector<std::string> open;
  const auto enter = [&](const std::vector<std::string>& scopes) {
    walk_scopes(
        open, scopes, [&](const std::string& /*name*/) { file_.write("$upscope $end\n"); },
        [&](const std::string& name) { file_.write("$scope module " + name + " $end\n"); });
  };
  for (const Probe& signal : signals) {
    std::vector<std::string> scopes = split(signal.name, '.');
    const std::string reference = scopes.back() + " " + vcd_range(signal);
    scopes.pop_back();
    enter(scopes);
    const std::string code = identifier_code(variables_.size());
    file_.write(fmt::format("$var wire {} {} {} $end\n", signal.bits, code, trimmed(reference)));
    variables_.push_back({0, signal.bits, (signal.bits > 1 ? " " : "") + code + "\n"});
  }
  enter({});
  file_.write("$enddefinitions $end\n");
}

void VcdWriter::begin(std::uint64_t time, const std::vector<std::int64_t>& values) {
  move_to(time);
  append("$dumpvars\n");
  for (std::size_t signal = 0; signal < values.size(); ++signal) {
    write_value(variables_[signal], values[signal]);
  }
  append("$end\n");
}

void VcdWriter::end(std::uint64_t time) {
  move_to(time);
  flush();
}

void VcdWriter::move_to(std::uint64_t time) {
  if (time != time_) {
    time_ = time;
    const fmt::format_int digits(time);
    append("#");
    append({digits.data(), digits.size()});
    append("\n");
  }
}

void VcdWriter::write_value(Variable& variable, std::int64_t value) {
  variable.value = value;
  const std::uint64_t bits =
      static_cast<std::uint64_t>(value) & (UINT64_MAX >> (64 - variable.bits));
  if (variable.bits > 1) {
    buffer_[used_++] = 'b';
  }
  // Readers fill in leading zeros. Digits go eight at a time; the ending overwrites any excess.
  const auto width = static_cast<unsigned>(std::bit_width(bits | 1U));
  std::uint64_t rest = bits << (64 - width);
  for (unsigned done = 0; done < width; done += 8, rest <<= 8U) {
    std::memcpy(&buffer_[used_ + done], digits_of_bytes[rest >> 56U].data(), 8);
  }
  used_ += width;
  append(variable.ending);
}

void VcdWriter::append(std::string_view text) {
  for (const char letter : text) {
    buffer_[used_++] = letter;
  }
  if (used_ >= vcd_buffer_bytes) {
    flush();
  }
}

void VcdWriter::flush() {
  file_.write({buffer_.data(), used_});
  used_ = 0;
}

}  // namespace esesim
