#pragma once

#include <string>

#include "support/json_fwd.hpp"

namespace esesim {

/// One offline page for a sweep, given as
///
///     {"design": name, "workload": name, "notes": [sentence, ...],
///      "axes": [{"key": dotted name, "values": [text, ...]}, ...],
///      "points": [{"values": [text for each axis], "status": "ok" or the reason,
///                  "pareto": bool, "report": a run's report or null}, ...]}
std::string sweep_html(const Json& sweep);

}  // namespace esesim
