#include "cli/commands.hpp"
#include "support/error.hpp"

namespace esesim {

Command inspect_command() {
  return {"inspect", "", "", {}, [](const Arguments&) -> ExitStatus { refuse("not available"); }};
}

}  // namespace esesim
