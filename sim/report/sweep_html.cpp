#include "report/sweep_html.hpp"

namespace esesim {

std::string sweep_html(const Json&) { return {}; }

}  // namespace esesim
