#include "cli/commands.hpp"
#include "support/error.hpp"

namespace esesim {

Command validate_command() {
  return {"validate", "", "", {}, [](const Arguments&) -> ExitStatus { refuse("not available"); }};
}

}  // namespace esesim
