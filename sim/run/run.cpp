#include "run/run.hpp"

#include "cost/energy_table.hpp"
#include "run/data_flows.hpp"
#include "run/staged_run.hpp"
#include "support/error.hpp"
#include "support/numpy.hpp"
#include "support/process_pool.hpp"

namespace esesim {
namespace {

Stimulus read_stimulus(const Workload& workload, const Path& path,
                       std::optional<std::size_t> steps) {
  Arrays arrays = read_arrays(path);
  return at_place(path.string(), [&] {
    return workload.interface->accept(workload.network, std::move(arrays), steps);
  });
}

/// Fills in the files that the workload names and the request does not. Its labels are those of its
/// own input, so they go with no other.
void take_workloads_files(RunRequest& request, const Workload& workload) {
  if (request.synthetic_input) {
    request.input.reset();
    return;
  }
  if (!request.input && !request.labels && !request.timing_only) {
    request.labels = workload.labels;
  }
  request.input = request.input ? request.input : workload.input;
  request.calibration = request.calibration ? request.calibration : workload.calibration;
}

WorkloadFacts facts_of(const Job& job) {
  WorkloadFacts facts{.name = job.workload.name,
                      .streams = job.stimulus.streams,
                      .steps = job.stimulus.steps,
                      .synthetic_weights = job.workload.network.has_synthetic_weights(),
                      .on_host = job.workload.interface->host_work(),
                      .input = job.request.input,
                      .calibration = job.request.calibration,
                      .labels = job.request.labels,
                      .files = {}};
  std::vector<std::optional<Path>> paths(job.workload.files.begin(), job.workload.files.end());
  paths.insert(paths.end(), {facts.input, facts.calibration, facts.labels});
  const std::vector<Path> board = board_files(job.request.design);
  paths.insert(paths.end(), board.begin(), board.end());
  for (const std::optional<Path>& path : paths) {
    if (path) {
      const bool rereadable = std::filesystem::is_regular_file(*path);
      facts.files.push_back({*path, rereadable ? std::optional(hash_file(*path)) : std::nullopt});
    }
  }
  return facts;
}

}  // namespace

Job prepare(RunRequest request) {
  Workload workload = load_workload(request.design.workload, request.design.seed, request.input);
  return prepare(std::move(request), std::move(workload));
}

Job prepare(RunRequest request, Workload workload) {
  take_workloads_files(request, workload);
  if (request.labels && (!request.input || request.timing_only)) {
    refuse("--labels judges the outputs for an input, so it needs --input and not --timing-only");
  }
  Job job{std::move(request), std::move(workload), {}};
  const Design& design = job.request.design;
  SyntheticSize size;
  if (needs_stages(job.workload.network)) {
    job.stages = plan_stages(design, job.workload.network);
    size.streams = engine_of(design).stage_rules(design).streams;
  } else if (job.request.stage) {
    refuse("--stage does not apply to {}, which runs as one stage", job.workload.name);
  } else {
    size = engine_of(design).adapt(design, job.workload);
  }
  const std::optional<std::size_t> steps = job.request.steps ? job.request.steps : size.steps;
  job.stimulus = job.request.input
                     ? read_stimulus(job.workload, *job.request.input, job.request.steps)
                     : job.workload.interface->synthetic(job.workload.network, size.streams, steps,
                                                         design.seed);
  if (job.request.calibration) {
    job.calibration = read_stimulus(job.workload, *job.request.calibration, std::nullopt);
  }
  if (job.request.labels) {
    job.labels.emplace(*job.request.labels, job.workload.network, *job.workload.interface,
                       job.stimulus);
  }
  return job;
}

void run_on_engine(const Job& job, Result& result, Arrays* outputs) {
  if (outputs != nullptr) {
    check_outputs_fit(job);
  }
  if (job.request.values_only) {
    result.check = engine_of(result.design).compute(job, outputs);
  } else {
    engine_of(result.design).simulate(job, result, outputs);
  }
}

Result run(const Job& job, Arrays* outputs) {
  if (job.request.timing_only && outputs != nullptr) {
    refuse("--timing-only computes no values, so there is no output to write");
  }
  Result result;
  result.design = job.request.design;
  result.workload = facts_of(job);
  result.fold = job.request.fold;
  (job.stages ? run_stages : run_on_engine)(job, result, outputs);
  if (const Design& design = result.design; design.energy != "none" && result.timed()) {
    apply_energy_table(result.cost, read_energy_table(design.energy), result.board.statistics,
                       as_double(result.board.cycles) / design.clock_mhz);
  }
  // A design that never touches DRAM would be built without it.
  if (const MemoryStats all = result.board.all_memories(); all.bytes > 0) {
    result.cost.dram_energy_uj = all.energy_uj;
  }
  if (result.timed()) {
    require_rates_within_peaks(result);
  }
  result.host_seconds = process_seconds();
  return result;
}

}  // namespace esesim
