#include "workload/lowering.hpp"

#include "support/error.hpp"

namespace esesim {

void lower_to_products(Workload&, unsigned) { refuse("not available"); }
void lower_to_cnn(Workload&) { refuse("not available"); }

}  // namespace esesim
