#include "study/sweep/sweep.hpp"

#include <algorithm>

#include "study/stored_run.hpp"
#include "study/sweep/slurm.hpp"
#include "support/error.hpp"
#include "support/progress.hpp"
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

/// Reads what all points have in common, once, and notes its hashes.
std::optional<Workload> read_common_files(const SweepGrid& grid, SweepFolder& folder) {
  const RunRequest& base = grid.base();
  const auto note = [&](const Path& file) {
    require_rereadable(file);
    folder.first_hash(file);
  };
  for (const auto& file : {base.input, base.calibration}) {
    if (file) {
      note(*file);
    }
  }
  if (grid.axis_of("workload")) {
    return std::nullopt;
  }
  Workload workload = load_workload(base.design.workload, base.design.seed);
  std::ranges::for_each(workload.files, note);
  if (!grid.axis_of("engine") && (base.input || base.calibration)) {
    prepare(base, workload);
  }
  return grid.axis_of("seed") ? std::nullopt : std::optional(std::move(workload));
}

/// Gathers the points of one sweep, from its folder and as they finish.
class PointCollector {
 public:
  PointCollector(const SweepGrid& grid, SweepFolder& folder)
      : grid_(grid), folder_(folder), points_(grid.size()), reports_(grid.size()) {
    for (std::size_t point = 0; point < grid.size(); ++point) {
      look_up(point);
    }
  }

  [[nodiscard]] std::size_t pending() const { return pending_.size(); }
  [[nodiscard]] RunRequest request(std::size_t job) const { return grid_.request(pending_[job]); }

  void finish(std::size_t job, const JobResult& result) {
    SweepPoint& point = points_[pending_[job]];
    ++finished_;
    if (result.status != JobResult::Status::ok) {
      fail(point, result.text);
      return;
    }
    Json report = Json::parse(result.text);
    for (const Json& file : report.at("config").at("files")) {
      const std::string path = file.at("path");
      const std::string& hash = folder_.first_hash(path);
      if (!hash.empty() && file.at("hash") != hash) {
        fail(point, path + " changed during the sweep");
        return;
      }
    }
    folder_.store(request(job), report);
    reports_[pending_[job]] = without_arrays(report).dump();
  }

  void show_progress(const std::string& note = {}) {
    progress_.show(static_cast<double>(finished_) / static_cast<double>(pending()),
                   fmt::format("({} of {} points) {}", finished_, pending(), note));
  }

  std::vector<SweepPoint> take() {
    for (std::size_t point = 0; point < points_.size(); ++point) {
      if (!reports_[point].empty()) {
        points_[point].report = Json::parse(std::exchange(reports_[point], {}));
      }
    }
    return std::move(points_);
  }

 private:
  static void fail(SweepPoint& point, std::string reason) {
    std::ranges::replace(reason, '\n', ' ');
    point = {.report = {}, .report_name = {}, .failure = printable(trimmed(reason))};
  }

  void look_up(std::size_t index) {
    SweepPoint& point = points_[index];
    try {
      const RunRequest wanted = grid_.request(index);
      point.report_name = folder_.report_name(wanted);
      if (const std::optional<Json> stored = folder_.find(wanted)) {
        reports_[index] = without_arrays(*stored).dump();
        point.reused = true;
      } else {
        pending_.push_back(index);
      }
    } catch (const InputError& error) {
      fail(point, error.what());
    }
  }

  const SweepGrid& grid_;
  SweepFolder& folder_;
  std::vector<SweepPoint> points_;
  std::vector<std::string> reports_;  ///< as text, since a fork costs more in a larger process
  std::vector<std::size_t> pending_;  ///< the point of each job
  std::size_t finished_ = 0;
  ProgressBar progress_{"sweeping"};
};

}  // namespace

std::vector<SweepPoint> run_sweep(const SweepGrid& grid, SweepFolder& folder,
                                  const SweepOptions& options) {
  std::optional<Workload> workload = read_common_files(grid, folder);
  folder.claim();
  PointCollector collector(grid, folder);
  const auto on_result = [&](std::size_t job, const JobResult& result) {
    collector.finish(job, result);
    collector.show_progress();
  };
  if (options.slurm) {
    run_on_slurm({.count = collector.pending(),
                  .request = [&](std::size_t job) { return collector.request(job); },
                  .on_result = on_result,
                  .on_wait = [&](const std::string& note) { collector.show_progress(note); },
                  .tasks = options.parallel,
                  .sbatch_options = options.sbatch_options},
                 folder);
    return collector.take();
  }
  const auto simulate = [&](std::size_t job) {  // in a process of its own, with its own workload
    return checked_report_text(workload ? prepare(collector.request(job), std::move(*workload))
                                        : prepare(collector.request(job)));
  };
  run_jobs(collector.pending(), options.parallel.value_or(available_cores()), simulate, on_result);
  return collector.take();
}

}  // namespace esesim
