#include "run/run.hpp"

#include "config/design_file.hpp"
#include "netlist/sparse_netlist.hpp"
#include "report/peak_check.hpp"
#include "report/run_report.hpp"
#include "run/dense_run.hpp"
#include "run/sparse_run.hpp"
#include "support/error.hpp"
#include "support/json.hpp"
#include "support/npz.hpp"
#include "support/stopwatch.hpp"
#include "support/version.hpp"

namespace esesim {
namespace {

Stimulus read_stimulus(const Workload& workload, const Path& path,
                       std::optional<std::size_t> steps) {
  Arrays arrays = read_arrays(path);
  return at_place(path.string(), [&] {
    return workload.interface->accept(workload.network, std::move(arrays), steps);
  });
}

/// The design, and all else that is needed to repeat the run.
Json config_json(const Job& job) {
  const RunRequest& request = job.request;
  Json config = design_json(request.design);
  config["steps"] = job.stimulus.steps;
  std::vector<Path> files = job.workload.files;
  for (const auto& [key, path] :
       {std::pair("input", request.input), {"calibration", request.calibration}}) {
    config[key] = path ? Json(absolute_path(*path).string()) : Json();
    if (path) {
      files.push_back(*path);
    }
  }
  config["files"] = Json::array();
  for (const Path& file : files) {
    // A pipe cannot be read a second time.
    config["files"].push_back(
        {{"path", absolute_path(file).string()},
         {"hash", std::filesystem::is_regular_file(file) ? Json(hash_file(file)) : Json()}});
  }
  return config;
}

}  // namespace

Job prepare(RunRequest request) {
  Workload workload = load_workload(request.design.workload, request.design.seed);
  return prepare(std::move(request), std::move(workload));
}

Job prepare(RunRequest request, Workload workload) {
  Job job{std::move(request), std::move(workload), {}};
  const Design& design = job.request.design;
  std::size_t streams = design.sparse.channels;
  std::optional<std::size_t> steps = job.request.steps;
  if (design.engine != EngineKind::sparse) {
    job.workload = as_dense_workload(std::move(job.workload));
    streams = 1;
    steps = steps.value_or(design.dense.images);
  }
  job.stimulus =
      job.request.input
          ? read_stimulus(job.workload, *job.request.input, job.request.steps)
          : job.workload.interface->synthesise(job.workload.network, streams, steps, design.seed);
  if (job.request.calibration) {
    job.calibration = read_stimulus(job.workload, *job.request.calibration, std::nullopt);
  }
  return job;
}

Json run(const Job& job, Arrays* outputs) {
  if (job.request.timing_only && outputs != nullptr) {
    refuse("--timing-only computes no values, so there is no output to write");
  }
  Json report = {{"schema_version", report_schema_version},
                 {"design", job.request.design.name},
                 {"config", config_json(job)}};
  report["workload"] = {{"name", job.workload.name},
                        {"streams", job.stimulus.streams},
                        {"on_host", job.workload.interface->host_work()}};
  const double simulate_s = job.request.design.engine == EngineKind::sparse
                                ? run_sparse(job, report, outputs)
                                : run_dense(job, report, outputs);
  require_rates_within_peaks(report);
  report["host"] = {{"version", version()},
                    {"simulate_s", simulate_s},
                    {"total_s", process_seconds()},
                    {"fold", job.request.fold},
                    {"timing_only", job.request.timing_only}};
  return report;
}

void require_bit_exact(const Json& report) {
  require(report.at("check").at("bit_exact") != false,
          "the simulated outputs differ from the fixed-point reference");
}

void elaborate(const Design& design, const std::function<void()>& inspect) {
  if (design.engine == EngineKind::sparse) {
    elaborate_sparse(design, inspect);
  } else {
    elaborate_dense(design, inspect);
  }
}

}  // namespace esesim
