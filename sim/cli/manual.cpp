#include <fmt/core.h>

#include "cli/commands.hpp"
#include "config/keys.hpp"
#include "config/source.hpp"
#include "support/embedded.hpp"
#include "support/transformed.hpp"

namespace esesim {
namespace {

/// Escapes text for the man page.
std::string roff(std::string_view text) {
  std::string escaped = "\\&";
  for (const char letter : text) {
    escaped += letter == '-' ? "\\-" : letter == '\\' ? "\\e" : std::string(1, letter);
  }
  return escaped;
}

std::string roff_item(std::string_view term, std::string_view meaning) {
  return fmt::format(".TP\n\\fB{}\\fR\n{}\n", roff(term), roff(meaning));
}

/// "workload,w" gives "--workload" and "-w".
std::vector<std::string> spellings(const Option& option) {
  std::vector<std::string> names = split(option.name, ',');
  for (std::string& name : names) {
    name.insert(0, name.size() == 1 ? "-" : "--");
  }
  return names;
}

}  // namespace

std::string man_page() {
  std::string page = fmt::format(
      ".TH ESESIM 1 \"\" \"esesim {}\"\n"
      ".SH NAME\nesesim \\- cycle-accurate simulator of sparse and dense neural-network "
      "accelerators\n"
      ".SH SYNOPSIS\n.B esesim\n.I COMMAND\n[\\fIOPTION\\fR]...\n"
      ".SH DESCRIPTION\nA DESIGN or WORKLOAD is a preset's name or a file. The default design is "
      "ese, and each "
      "design names a default workload.\n{}{}.SH COMMANDS\n",
      version(), roff_item("Design presets", join(embedded_stems(designs.folder), ", ")),
      roff_item("Workload presets", join(embedded_stems(workloads.folder), ", ")));
  for (const Command& command : all_commands()) {
    page += fmt::format(".SS esesim {} {}\n{}.\n", command.name, command.operands,
                        roff(command.summary));
    for (const Option& option : command.options) {
      page +=
          roff_item(fmt::format("{} {}", join(spellings(option), ", "), option.value), option.help);
    }
  }
  page += ".SH DESIGN KEYS\n";
  for (const Key& key : all_keys()) {
    page += roff_item(key.name, fmt::format("{} ({})", key.help, key.range));
  }
  return page + ".SH EXIT STATUS\n" + roff_item("0", "Fine.") +
         roff_item("1",
                   "A check failed: a regression, too large an error, a validation miss, a "
                   "failed sweep point, or conditions that no point meets.") +
         roff_item("2", "Bad input.") + roff_item("3", "The simulation is at fault.") +
         ".SH ENVIRONMENT\n" +
         roff_item("ESESIM_NO_VECTOR_KERNELS",
                   "If set, only baseline instructions are used. Results are the same.") +
         roff_item("ESESIM_NO_AVX512", "If set, AVX2 is used at most. Results are the same.") +
         roff_item("ESESIM_REVERSE_PROCESSES",
                   "If set, units run in the opposite order in each cycle. Results are the same.") +
         roff_item("TMPDIR", "Where a long run keeps its temporary files, if not in /var/tmp.") +
         ".SH SEE ALSO\nThe manual in share/doc/esesim, under the installation's prefix.\n";
}

std::string bash_completion() {
  std::vector<std::string> names;
  std::string cases;
  for (const Command& command : all_commands()) {
    std::vector<std::string> options = {"--help"};
    for (const Option& option : command.options) {
      options.push_back(spellings(option)[0]);
    }
    const SourceKind& kind = command.operands == "WORKLOAD" ? workloads : designs;
    const bool presets =
        command.operands.find("DESIGN") != std::string::npos || command.operands == "WORKLOAD";
    cases += fmt::format("    {}) options='{}' presets='{}' ;;\n", command.name, join(options, " "),
                         presets ? join(embedded_stems(kind.folder), " ") : "");
    names.push_back(command.name);
  }
  const auto keys = transformed(all_keys(), [](const Key& key) { return key.name + "="; });
  return fmt::format(R"sh(_esesim() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} before=${{COMP_WORDS[COMP_CWORD - 1]}} options presets words files=-f
  case ${{COMP_WORDS[1]}} in
{}  esac
  if ((COMP_CWORD == 1)); then
    words='{} --help --version' files=
  elif [[ $before == --set || $before == --vary ]]; then
    words='{}' files=
    compopt -o nospace 2>/dev/null
  elif [[ $before == -w || $before == --workload ]]; then
    words='{}'
  elif [[ $word == -* ]]; then
    words=$options files=
  elif [[ $before != --* ]]; then
    words=$presets
  fi
  [[ -z $files ]] || compopt -o filenames 2>/dev/null
  mapfile -t COMPREPLY < <(compgen $files -W "$words" -- "$word")
}}
complete -F _esesim esesim
)sh",
                     cases, join(names, " "), join(keys, " "),
                     join(embedded_stems(workloads.folder), " "));
}

}  // namespace esesim
