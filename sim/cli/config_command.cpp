#include "cli/commands.hpp"
#include "cli/design_options.hpp"
#include "config/design_file.hpp"

namespace esesim {

Command config_command() {
  return {"config", "[DESIGN]", "Print a design with every key, as commented YAML that loads again",
          design_options(), [](const Arguments& arguments) {
            print(design_yaml(read_design(arguments)));
            return ExitStatus::ok;
          }};
}

}  // namespace esesim
