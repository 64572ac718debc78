#include "cli/commands.hpp"
#include "support/error.hpp"

namespace esesim {

Command export_command() {
  return {"export", "", "", {}, [](const Arguments&) -> ExitStatus { refuse("not available"); }};
}

}  // namespace esesim
