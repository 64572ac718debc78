#include "cli/commands.hpp"
#include "support/error.hpp"

namespace esesim {

Command check_command() {
  return {"check", "", "", {}, [](const Arguments&) -> ExitStatus { refuse("not available"); }};
}

}  // namespace esesim
