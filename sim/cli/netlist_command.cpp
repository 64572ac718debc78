#include "cli/commands.hpp"
#include "cli/design_options.hpp"
#include "netlist/module_tree.hpp"

namespace esesim {

Command netlist_command() {
  return {"netlist", "[DESIGN]", "Print the elaborated module tree, with every channel",
          design_options({{"dot", "", "as a Graphviz graph"}}), [](const Arguments& arguments) {
            elaborate(read_design(arguments), [&] {
              print(arguments.has("dot") ? module_tree_dot() : module_tree_text());
            });
            return ExitStatus::ok;
          }};
}

}  // namespace esesim
