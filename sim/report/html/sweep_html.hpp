#pragma once

#include <string>

#include "support/json_fwd.hpp"

namespace esesim {

/// One offline page for a sweep, given as
///
///     {"design": name, "workload": name, "notes": [sentence, ...],
///      "settings": ["key=value", ...], "input" and "calibration": a file or null,
///      "timing_only": bool, "time_figure": the name of the time that ranked the points,
///      "axes": [{"key": dotted name, "values": [text, ...]}, ...], "seed_axis": index or null,
///      "fronts": [{"workload": name, "figures": [name, ...], "points": [index, ...]}, ...],
///      "points": [{"values": [text for each axis], "status": "ok" or the reason,
///                  "best": bool, "pareto": bool, "ranked": {name: number} or null,
///                  "seeds": {"count": n, "figures": {name: {"sd": number}}} or null,
///                  "report": a run's report or null}, ...]}
///
/// The page ranks nothing itself, so that its verdicts are those of the terminal and the CSV.
std::string sweep_html(const Json& sweep);

}  // namespace esesim
