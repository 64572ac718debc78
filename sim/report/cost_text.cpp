#include "report/cost_text.hpp"

namespace esesim {

void add_cost_text(TextLines&, const Json&) {}

}  // namespace esesim
