#pragma once

#include "cli/command.hpp"
#include "study/stored_run.hpp"

/// The options that several commands share.
namespace esesim {

/// `--set`, followed by `more`.
std::vector<Option> design_options(const std::vector<Option>& more = {});
/// The design that the operand names, or `ese`, with `--set` and `--workload` applied.
Design read_design(const Arguments& arguments);
/// Where the design came from that an operand names, and which of its keys the options set.
DesignOrigin read_origin(const Arguments& arguments, std::size_t operand = 0);

/// `--set` and the options for the workload and its inputs, followed by `more`.
std::vector<Option> job_options(const std::vector<Option>& more = {});
/// The run that those options ask for. It also takes `--timing-only` and `--no-fold`, where the
/// command has them, and runs `design` if one is given.
RunRequest read_request(const Arguments& arguments, const std::optional<Design>& design = {});

/// `-j`, for the commands that make many runs.
Option jobs_option();
std::optional<std::size_t> read_jobs(const Arguments& arguments);

}  // namespace esesim
