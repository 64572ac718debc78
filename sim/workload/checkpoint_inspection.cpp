#include "workload/checkpoint_inspection.hpp"

#include "support/error.hpp"

namespace esesim {

Inspection inspect_checkpoint(const Path&) { refuse("not available"); }

}  // namespace esesim
