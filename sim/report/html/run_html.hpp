#pragma once

#include <string>

#include "report/html/run_history.hpp"
#include "support/json_fwd.hpp"

namespace esesim {

/// One offline page for a run of any engine. It draws whatever the report has.
std::string run_html(const Json& report, const RunHistory& history);

}  // namespace esesim
