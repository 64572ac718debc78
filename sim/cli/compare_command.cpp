#include "cli/commands.hpp"
#include "support/error.hpp"

namespace esesim {

Command compare_command() {
  return {"compare", "", "", {}, [](const Arguments&) -> ExitStatus { refuse("not available"); }};
}

}  // namespace esesim
