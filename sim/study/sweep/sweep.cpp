#include "study/sweep/sweep.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "study/report_fields.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace esesim {
namespace {

Json without_arrays(const Json& object) {
  Json kept = Json::object();
  for (const auto& item : object.items()) {
    if (!item.value().is_array()) {
      kept[item.key()] = item.value().is_object() ? without_arrays(item.value()) : item.value();
    }
  }
  return kept;
}

/// Reads the files that all points have in common, and notes their hashes. It returns the workload
/// if every point can start from the same one.
std::optional<Workload> read_common_files(const SweepGrid& grid, SweepFolder& folder) {
  const RunRequest& base = grid.base();
  const auto note = [&](const Path& file) {
    require_rereadable(file);
    folder.first_hash(file);
  };
  const auto note_inputs = [&](const RunRequest& request) {
    for (const auto& file : {request.input, request.calibration, request.labels}) {
      if (file) {
        note(*file);
      }
    }
  };
  note_inputs(base);
  std::ranges::for_each(board_files(base.design), note);
  if (grid.axis_of("workload")) {
    return std::nullopt;
  }
  Workload workload = load_workload(base.design.workload, base.design.seed, base.input);
  std::ranges::for_each(workload.files, note);
  if (!grid.mixes_designs() && (base.input || base.calibration || workload.input)) {
    note_inputs(prepare(base, workload).request);
  }
  const bool seeds_vary = grid.axis_of("seed") || grid.axis_of("design");
  return seeds_vary ? std::nullopt : std::optional(std::move(workload));
}

SweepPoint failed_point(std::string reason) {
  std::ranges::replace(reason, '\n', ' ');
  SweepPoint point;
  point.status = printable(trimmed(reason));
  return point;
}

/// Turns a run into a refusal if it read a file with other contents than the sweep first saw.
void refuse_if_files_changed(RunOutcome& outcome, SweepFolder& folder) {
  for (const Json& file : report_field(outcome.report, "config.files")) {
    const std::string path = file.at("path");
    if (const std::string& hash = folder.first_hash(path);
        !hash.empty() && file.at("hash") != hash) {
      outcome = {{JobResult::Status::refused, path + " changed during the sweep"}};
      return;
    }
  }
}

}  // namespace

PointRunner::PointRunner(const SweepGrid& grid, SweepFolder& folder, SweepOptions options)
    : folder_(folder), options_(std::move(options)), workload_(read_common_files(grid, folder)) {}

Job PointRunner::take_job(RunRequest request) {
  return workload_ ? prepare(std::move(request), std::move(*workload_))
                   : prepare(std::move(request));
}

std::size_t PointRunner::local_jobs() const {
  return options_.slurm ? available_cores() : options_.parallel.value_or(available_cores());
}

std::vector<SweepPoint> PointRunner::run(const std::string& activity, std::size_t count,
                                         const std::function<PointRun(std::size_t)>& wanted) {
  std::vector<SweepPoint> points(count);
  // Until the end, reports are kept as text, since a fork costs more in a larger process.
  std::map<std::size_t, std::string> reports;
  std::vector<std::size_t> pending;  // the point of each run that has to be made
  for (std::size_t index = 0; index < count; ++index) {
    try {
      const PointRun asked = wanted(index);
      points[index].report_name = folder_.report_name(asked.request);
      if (const std::optional<Json> stored = folder_.find(asked)) {
        reports[index] = without_arrays(*stored).dump();
        points[index].reused = true;
      } else {
        pending.push_back(index);
      }
    } catch (const InputError& error) {
      points[index] = failed_point(error.what());
    }
  }

  const auto request = [&](std::size_t job) { return wanted(pending[job]).request; };
  const auto simulate = [&](std::size_t job) { return checked_report(take_job(request(job))); };
  const auto keep = [&](std::size_t job, RunOutcome outcome) {
    const bool refused = outcome.refused();
    refuse_if_files_changed(outcome, folder_);
    if (outcome.ok()) {
      folder_.store(wanted(pending[job]), outcome.report);
      reports[pending[job]] = without_arrays(outcome.report).dump();
    } else {
      points[pending[job]] = failed_point(outcome.text);
      points[pending[job]].refused = refused;
      points[pending[job]].no_room = outcome.status == JobResult::Status::no_room;
    }
  };
  // Runs of the values alone stay on this host, as Slurm's queue would take longer than they do.
  if (options_.slurm && !pending.empty() && !request(0).values_only) {
    run_on_slurm(activity, pending.size(), request, folder_, options_, keep);
  } else {
    run_all(activity, pending.size(), local_jobs(), simulate, keep);
  }
  for (const auto& [index, text] : reports) {
    points[index].report = Json::parse(text);
  }
  return points;
}

std::vector<SweepPoint> run_sweep(const SweepGrid& grid, SweepFolder& folder,
                                  const SweepOptions& options) {
  const std::size_t count = grid.size();
  PointRunner runner(grid, folder, options);
  folder.claim();
  std::vector<bool> valid(count);  // whether a point is a design that could be tried
  std::vector<SweepPoint> points = runner.run("sweeping", count, [&](std::size_t point) {
    PointRun run = grid.run_at(grid.place(point));
    valid[point] = true;
    return run;
  });
  // The sweep is refused if all valid points are refused for one reason or, where no point is
  // valid, if all are invalid for one reason.
  const bool any_valid = std::ranges::count(valid, true) > 0;
  std::set<std::string> reasons;
  for (std::size_t point = 0; point < count; ++point) {
    if (valid[point] && !points[point].refused) {
      return points;
    }
    if (valid[point] == any_valid) {
      reasons.insert(points[point].status);
    }
  }
  if (reasons.size() == 1) {
    throw InputError(*reasons.begin());
  }
  return points;
}

}  // namespace esesim
