#include <poll.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "study/sweep/slurm_array.hpp"
#include "study/sweep/sweep.hpp"
#include "support/error.hpp"
#include "support/output_file.hpp"
#include "support/progress.hpp"

// A sweep and its Slurm tasks talk through a scratch folder inside the sweep's own. It holds a file
// of requests for each task, and a file for the result of each run.
namespace esesim {
namespace {

namespace fs = std::filesystem;

/// Slurm's default MaxArraySize allows this many.
constexpr std::size_t default_slurm_tasks = 1000;

/// A result's file is named for its run, with the extension for its `JobResult::Status`.
constexpr std::array result_extensions = {".ok", ".refused", ".no_room", ".faulty"};

/// Paths reach the script as arguments, so no shell ever parses them.
constexpr std::string_view slurm_script =
    "#!/bin/sh\nexec \"$1\" sweep --slurm-task \"$2/$SLURM_ARRAY_TASK_ID.json\"\n";

/// The submitting side of the scratch folder. The runs are dealt out to the tasks in turn.
class SlurmExchange {
 public:
  SlurmExchange(const Path& folder, std::size_t runs, std::size_t tasks, OnOutcome on_outcome)
      : tasks_(tasks), on_outcome_(std::move(on_outcome)), answered_(runs) {
    std::string pattern = fs::canonical(folder) / "slurm-XXXXXX";
    if (mkdtemp(pattern.data()) == nullptr) {
      refuse("cannot write in {}: {}", folder.string(), std::strerror(errno));
    }
    path_ = pattern;
  }
  SlurmExchange(const SlurmExchange&) = delete;
  SlurmExchange& operator=(const SlurmExchange&) = delete;
  ~SlurmExchange() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }

  void write_tasks(const std::function<RunRequest(std::size_t)>& request,
                   const std::string& program_hash) const {
    fs::create_directory(path_ / "results");
    write_file(path_ / "task.sh", slurm_script);
    for (std::size_t task = 0; task < tasks_; ++task) {
      Json list = Json::array();
      for (std::size_t run = task; run < answered_.size(); run += tasks_) {
        list.push_back({{"job", run}, {"request", request_json(request(run))}});
      }
      write_file(path_ / fmt::format("{}.json", task),
                 json_text({{"program", program_hash}, {"jobs", list}}));
    }
  }

  /// Of two settings sbatch takes the later, so the user's `words` can change all but the array.
  [[nodiscard]] std::vector<std::string> sbatch_arguments(std::vector<std::string> words) const {
    const std::string log = join(split(path_.string(), '%'), "%%") + "/%a.log";
    words.insert(words.begin(), {"--job-name=esesim", "--output=" + log});
    words.insert(words.end(), {fmt::format("--array=0-{}", tasks_ - 1), path_ / "task.sh",
                               fs::read_symlink(own_executable), path_});
    return words;
  }

  /// Hands on the results that have come, and returns how many runs have one by now. It lists the
  /// folder, since NFS remembers for a while that a name was absent.
  std::size_t collect() {
    for (const fs::directory_entry& entry : fs::directory_iterator(path_ / "results")) {
      const Path& file = entry.path();
      const auto* known = std::ranges::find(result_extensions, file.extension());
      if (known != result_extensions.end()) {
        const auto status = static_cast<JobResult::Status>(known - result_extensions.begin());
        answer(std::stoul(file.stem()), {status, read_scratch_file(file)});
        fs::remove(file);
      }
    }
    return std::ranges::count(answered_, true);
  }

  /// Explains each run whose task left no result.
  void give_up(const SlurmArray& array) {
    for (std::size_t run = 0; run < answered_.size(); ++run) {
      if (answered_[run]) {
        continue;
      }
      const std::size_t task = run % tasks_;
      const Path log = path_ / fmt::format("{}.log", task);
      const std::string said = fs::exists(log) ? read_scratch_file(log) : "";
      answer(run, {JobResult::Status::faulty,
                   fmt::format("Slurm task {}_{} left no result ({}){}", array.id(), task,
                               array.end_state(task),
                               said.empty() ? "" : ": " + split(trimmed(said), '\n').back())});
    }
  }

 private:
  static std::string read_scratch_file(const Path& file) {
    const ReadingOwnOutput own;
    return read_file(file, UINT32_MAX);
  }

  void answer(std::size_t run, const JobResult& result) {
    if (!answered_.at(run)) {  // a requeued task answers twice
      answered_[run] = true;
      on_outcome_(run, RunOutcome::of_job(result));
    }
  }

  std::size_t tasks_;
  OnOutcome on_outcome_;
  std::vector<bool> answered_;  ///< for each run
  Path path_;
};

}  // namespace

void run_on_slurm(const std::string& activity, std::size_t count,
                  const std::function<RunRequest(std::size_t)>& request, const SweepFolder& folder,
                  const SweepOptions& options, const OnOutcome& on_outcome) {
  const DeferredSignals signals;  // outlives the array and the scratch folder, which go first
  const std::size_t tasks = std::min(count, options.parallel.value_or(default_slurm_tasks));
  SlurmExchange exchange(folder.path(), count, tasks, on_outcome);
  exchange.write_tasks(request, folder.program_hash());
  SlurmArray array(exchange.sbatch_arguments(options.sbatch_options));
  ProgressBar progress(activity);
  // The controller is shared, so a long sweep asks it seldom.
  constexpr int shortest_ms = 250;
  constexpr int longest_ms = 10'000;
  for (int pause_ms = shortest_ms; !array.ended();) {
    poll(nullptr, 0, DeferredSignals::any() ? 0 : pause_ms);  // A signal ends this sleep.
    if (DeferredSignals::any()) {
      return;
    }
    array.poll();
    const std::size_t done = exchange.collect();
    progress.show_count(done, count, fmt::format("Slurm job {}: {}", array.id(), array.activity()));
    pause_ms = done == count ? 4 * shortest_ms : std::min(longest_ms, pause_ms + pause_ms / 8);
  }
  exchange.give_up(array);
}

void run_slurm_task(const Path& task_file) {
  const Json task = read_json_file(task_file);
  if (!task.contains("program") || !task.contains("jobs")) {
    refuse("{} is not a task of esesim sweep --slurm", task_file.string());
  }
  const Path scratch = absolute_path(task_file).parent_path();
  const SweepFolder folder(scratch.parent_path());
  if (task.at("program") != folder.program_hash()) {
    refuse("esesim has been rebuilt or replaced since the sweep was submitted");
  }
  for (const Json& job : task.at("jobs")) {
    const JobResult result = run_isolated([&] {
      const RunRequest request = request_from_json(job.at("request"));
      Json report = checked_report(prepare(request));
      folder.store({request, {}}, report);  // so it counts even if the submitter has been killed
      return json_text(report);
    });
    const char* extension = result_extensions.at(static_cast<std::size_t>(result.status));
    write_file(scratch / "results" / (job.at("job").dump() + extension), result.text);
  }
}

}  // namespace esesim
