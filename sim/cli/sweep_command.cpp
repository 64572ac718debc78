#include "cli/commands.hpp"
#include "support/error.hpp"

namespace esesim {

Command sweep_command() {
  return {"sweep", "", "", {}, [](const Arguments&) -> ExitStatus { refuse("not available"); }};
}

}  // namespace esesim
