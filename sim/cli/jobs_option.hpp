#pragma once

#include "cli/command.hpp"

/// `-j`, for the commands that make many runs.
namespace esesim {

inline Option jobs_option() { return {"jobs,j", "N", "runs at a time (default: one a core)"}; }

inline std::optional<std::size_t> read_jobs(const Arguments& arguments) {
  return arguments.count("jobs", 1, 1000);
}

}  // namespace esesim
