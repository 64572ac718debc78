#include "cli/commands.hpp"
#include "cli/design_options.hpp"
#include "config/design_file.hpp"
#include "netlist/module_tree.hpp"

// The commands that show a design without running it.
namespace esesim {

Command config_command() {
  return {"config", "[DESIGN]", "Print a design with every key, as commented YAML that loads again",
          design_options(), [](const Arguments& arguments) {
            print(design_yaml(read_design(arguments)));
            return ExitStatus::ok;
          }};
}

Command netlist_command() {
  return {"netlist", "[DESIGN]", "Print the elaborated module tree, with every channel",
          design_options({{"dot", "", "as a Graphviz graph"}}), [](const Arguments& arguments) {
            const Design design = read_design(arguments);
            engine_of(design).elaborate(design, [&] {
              print(arguments.has("dot") ? module_tree_dot() : module_tree_text());
            });
            return ExitStatus::ok;
          }};
}

}  // namespace esesim
