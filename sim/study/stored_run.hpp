#pragma once

#include "run/run.hpp"

/// Views that are written down, to be made later or elsewhere.
namespace esesim {

/// Limits: 64 MiB, 32 levels.
Json read_json_file(const Path& path);

/// What a report says of its request: `design`, `config` and `host.timing_only`.
Json request_json(const RunRequest& request);
/// The reverse, for a report too. Its paths are absolute. Keys that it lacks take their defaults.
RunRequest request_from_json(const Json& stored);

/// Calls `visit` on each value in a report's `config` that is the path of a file.
void each_path(Json& config, const std::function<void(Json& path)>& visit);

/// Refuses a file that is missing, or a pipe, which only the first of several runs could read.
void require_rereadable(const Path& file);

/// Runs a job, and gives the text of its report if the outputs are the reference's.
std::string checked_report_text(const Job& job);

}  // namespace esesim
