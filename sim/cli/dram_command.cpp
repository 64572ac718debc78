#include "cli/commands.hpp"
#include "support/error.hpp"

namespace esesim {

Command dram_command() {
  return {"dram", "", "", {}, [](const Arguments&) -> ExitStatus { refuse("not available"); }};
}

}  // namespace esesim
