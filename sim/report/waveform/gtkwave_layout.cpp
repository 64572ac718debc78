#include "report/waveform/waveform.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "report/waveform/vcd_writer.hpp"
#include "support/text.hpp"

namespace esesim {
namespace {

constexpr std::string_view layout_mark =
    "[*] Written by esesim, which replaces this file for as long as this line is the first.";
constexpr std::size_t rows_on_screen = 40;

/// GTKWave's flags for the rows that follow.
enum RowFlag : std::uint32_t {
  row_decimal = 0x4,
  row_binary = 0x8,
  row_right_justified = 0x20,
  row_blank = 0x200,
  row_signed = 0x400,
  row_collapsed = 0x1000,
  row_filtered = 0x2000,
  row_closed = 0x400000,
  row_group_begin = 0x800000,
  row_group_end = 0x1000000,
};

/// GTKWave finds files by where they lay relative to the layout, so any common folder will do.
std::string beside_layout(const Path& file) { return "/" + printable(file.filename().string()); }

std::string signal_row(const Probe& signal, const WaveformContents& contents,
                       const GtkwaveFiles& files) {
  std::string alias = short_signal_name(signal.name);
  alias = alias.substr(alias.starts_with(contents.first_copy) ? alias.find('.') + 1 : 0);
  std::ranges::replace(alias, '.', ' ');  // GTKWave shows only what follows the last dot
  const std::string row = fmt::format("+{{{}}} {}\n", alias, vcd_reference(signal));
  if (!signal.labels.empty()) {
    return fmt::format("@{:x}\n^1 {}\n{}", row_filtered | row_binary | row_right_justified,
                       beside_layout(files.filter), row);
  }
  const RowFlag number = signal.is_signed ? row_signed : row_decimal;
  return fmt::format("@{:x}\n{}", (signal.bits == 1 ? row_binary : number) | row_right_justified,
                     row);
}

/// Of an array of units, only the first four have their main signals on the first screen.
bool is_main_signal(const Probe& signal) {
  return signal.role == Probe::Role::main && !signal_matches("*[4-9].*", signal.name) &&
         !signal_matches("*[0-9][0-9].*", signal.name);
}

std::string grouped_rows(const WaveformContents& contents, const GtkwaveFiles& files) {
  std::string text;
  std::vector<std::string> open;
  const auto heading = [&](std::uint32_t flags) {
    return [&text, flags](const std::string& name) {
      text += fmt::format("@{:x}\n-{}\n", flags | row_closed | row_blank, name);
    };
  };
  const auto enter = [&](const std::vector<std::string>& scopes) {
    walk_scopes(open, scopes, heading(row_group_end | row_collapsed), heading(row_group_begin));
  };
  for (const Probe& signal : contents.signals) {
    std::vector<std::string> scopes = split(short_signal_name(signal.name), '.');
    scopes.pop_back();
    if (!scopes.empty()) {
      enter(scopes);
      text += signal_row(signal, contents, files);
    }
  }
  enter({});
  return text;
}

/// An X11 colour behind white text: green for work, red for waits, blue for the rest.
std::string_view state_colour(const std::string& label) {
  const auto is = [&](std::initializer_list<std::string_view> names) {
    return std::ranges::count(names, label) > 0;
  };
  if (is({"idle", "NOP"})) {
    return "black";
  }
  if (is({"mac", "busy", "work", "RD", "read"})) {
    return "DarkGreen";
  }
  if (is({"filler", "empty_column", "ACT", "PRE", "PREA"})) {
    return "DarkGoldenrod";
  }
  return label.starts_with("wait") || label == "REF" ? "firebrick" : "RoyalBlue4";
}

}  // namespace

GtkwaveFiles::GtkwaveFiles(const Path& vcd)
    : dump(vcd),
      layout(Path(vcd).replace_extension(".gtkw")),
      filter(Path(vcd).replace_extension(".gtkf")) {}

std::string gtkwave_layout(const WaveformContents& contents, const GtkwaveFiles& files) {
  // At zoom z, 200 pixels show 2^-z units of time. The waves have about 1,100 pixels.
  const double zoom =
      -std::log2(static_cast<double>(contents.end_ps - contents.start_ps) * 200 / 1100);
  std::string text = fmt::format(
      "{}\n[dumpfile] \"{}\"\n[savefile] \"{}\"\n[timestart] {}\n[size] 1500 1000\n*{:.3f} -1\n"
      "[signals_width] 340\n[sst_expanded] 0\n",
      layout_mark, beside_layout(files.dump), beside_layout(files.layout), contents.start_ps, zoom);
  const bool all_fit = contents.signals.size() <= rows_on_screen;
  std::size_t rows = 0;
  for (const Probe& signal : contents.signals) {
    if (rows < rows_on_screen && (all_fit || is_main_signal(signal))) {
      text += signal_row(signal, contents, files);
      ++rows;
    }
  }
  return all_fit ? text : text + grouped_rows(contents, files);
}

std::string gtkwave_filter(const Probes& signals) {
  std::string text;
  std::set<unsigned> named_widths;
  for (const Probe& signal : signals) {
    if (signal.labels.empty() || !named_widths.insert(signal.bits).second) {
      continue;
    }
    for (std::size_t value = 0; value < signal.labels.size(); ++value) {
      const std::string& label = signal.labels[value];
      text += fmt::format("{:0{}b} ?{}?{}\n", value, signal.bits, state_colour(label),
                          printable(label));
    }
  }
  return text;
}

bool is_users_layout(const Path& path) {
  std::string first_line;
  return std::filesystem::is_regular_file(path) && std::getline(open_input(path), first_line) &&
         first_line != layout_mark;
}

}  // namespace esesim
