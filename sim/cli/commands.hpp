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

/// In the order of the help.
std::vector<Command> all_commands();

/// The whole program but for its `main`: the words after its name in, an exit status out.
ExitStatus dispatch(const std::vector<std::string>& words);

}  // namespace esesim
