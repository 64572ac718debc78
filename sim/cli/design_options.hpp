#pragma once

#include "cli/command.hpp"
#include "run/run.hpp"
#include "study/design_origin.hpp"

/// The options that several commands share.
namespace esesim {

/// `--set`, then `more`.
std::vector<Option> design_options(const std::vector<Option>& more = {});
/// The design that the operand names, or `ese`, with `--set` and `--workload` applied.
Design read_design(const Arguments& arguments);
/// Where that design came from.
DesignOrigin read_origin(const Arguments& arguments);

/// The design's options, the workload and its inputs, then `more`.
std::vector<Option> job_options(const std::vector<Option>& more = {});
/// Also takes `--timing-only` and `--no-fold`, where the command has them.
RunRequest read_request(const Arguments& arguments);

}  // namespace esesim
