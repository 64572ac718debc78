#pragma once

#include "cli/command.hpp"

namespace esesim {

Command run_command();
Command sweep_command();
Command check_command();
Command compare_command();
Command validate_command();
Command config_command();
Command netlist_command();
Command inspect_command();
Command export_command();
Command dram_command();

/// The commands, in the order in which the help lists them.
std::vector<Command> all_commands();

// Help in other forms. It is made from the commands and the table of keys, so it cannot go stale.
std::string man_page();
std::string bash_completion();

/// The whole program but for its `main`: the words after its name in, an exit status out.
ExitStatus dispatch(const std::vector<std::string>& words);

}  // namespace esesim
