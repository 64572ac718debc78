#include "study/sweep/slurm.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "study/stored_run.hpp"
#include "study/sweep/slurm_array.hpp"
#include "study/sweep/subprocess.hpp"
#include "support/error.hpp"
#include "support/files_read.hpp"
#include "support/json.hpp"
#include "support/output_file.hpp"
#include "support/text.hpp"

namespace esesim {
namespace {

namespace fs = std::filesystem;

/// Slurm's default MaxArraySize allows this many.
constexpr std::size_t default_slurm_tasks = 1000;

/// Paths reach the script as arguments, so no shell ever parses them.
constexpr std::string_view slurm_script =
    "#!/bin/sh\nexec \"$1\" sweep --slurm-task \"$2/$SLURM_ARRAY_TASK_ID.json\"\n";

std::string read_scratch_file(const Path& file) {
  const ReadingOwnOutput own;
  return read_file(file, UINT32_MAX);
}

/// The submitting side of the scratch folder.
class SlurmExchange {
 public:
  SlurmExchange(const SlurmJobs& jobs, const SweepFolder& folder)
      : jobs_(jobs),
        tasks_(std::min(jobs.count, jobs.tasks.value_or(default_slurm_tasks))),
        answered_(jobs.count) {
    std::string pattern = fs::canonical(folder.path()) / "slurm-XXXXXX";
    if (mkdtemp(pattern.data()) == nullptr) {
      refuse("cannot write in {}: {}", folder.path().string(), std::strerror(errno));
    }
    path_ = pattern;
  }
  SlurmExchange(const SlurmExchange&) = delete;
  SlurmExchange& operator=(const SlurmExchange&) = delete;
  ~SlurmExchange() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }

  void write_tasks(const std::string& program_hash) const {
    fs::create_directory(path_ / "results");
    write_file(path_ / "task.sh", slurm_script);
    for (std::size_t task = 0; task < tasks_; ++task) {
      Json list = Json::array();
      for (std::size_t job = task; job < jobs_.count; job += tasks_) {
        list.push_back({{"job", job}, {"request", request_json(jobs_.request(job))}});
      }
      write_file(path_ / fmt::format("{}.json", task),
                 json_text({{"program", program_hash}, {"jobs", list}}));
    }
  }

  /// Of two settings sbatch takes the later, so users can change all but the array.
  [[nodiscard]] std::vector<std::string> sbatch_arguments() const {
    std::vector<std::string> words = {
        "--job-name=esesim",
        fmt::format("--output={}/%a.log", join(split(path_.string(), '%'), "%%"))};
    words.insert(words.end(), jobs_.sbatch_options.begin(), jobs_.sbatch_options.end());
    words.insert(words.end(), {fmt::format("--array=0-{}", tasks_ - 1), path_ / "task.sh",
                               fs::read_symlink(own_executable), path_});
    return words;
  }

  /// Hands on the results that have come; true once all have. It lists the folder, since NFS
  /// remembers for a while that a name was absent.
  bool collect() {
    for (const fs::directory_entry& entry : fs::directory_iterator(path_ / "results")) {
      const Path& file = entry.path();
      if (file.extension() == ".ok" || file.extension() == ".failed") {
        const auto last = static_cast<std::int64_t>(jobs_.count - 1);
        answer(parse_integer(file.string(), file.stem().string(), 0, last),
               {file.extension() == ".ok" ? JobResult::Status::ok : JobResult::Status::refused,
                read_scratch_file(file)});
        fs::remove(file);
      }
    }
    return std::ranges::find(answered_, false) == answered_.end();
  }

  /// Explains each job whose task left no result.
  void give_up(const SlurmArray& array) {
    for (std::size_t job = 0; job < jobs_.count; ++job) {
      if (answered_[job]) {
        continue;
      }
      const std::size_t task = job % tasks_;
      const Path log = path_ / fmt::format("{}.log", task);
      const std::string said = fs::exists(log) ? read_scratch_file(log) : "";
      answer(job, {JobResult::Status::faulty,
                   fmt::format("Slurm task {}_{} left no result ({}){}", array.id(), task,
                               array.end_state(task).value_or("its state is unknown"),
                               said.empty() ? "" : ": " + split(trimmed(said), '\n').back())});
    }
  }

 private:
  void answer(std::size_t job, JobResult result) {
    if (!answered_[job]) {  // a requeued task answers twice
      answered_[job] = true;
      jobs_.on_result(job, std::move(result));
    }
  }

  const SlurmJobs& jobs_;
  std::size_t tasks_;
  std::vector<bool> answered_;
  Path path_;
};

}  // namespace

void run_on_slurm(const SlurmJobs& jobs, const SweepFolder& folder) {
  if (jobs.count == 0) {
    return;
  }
  const DeferredSignals signals;  // outlives the array and the folder, which go first
  SlurmExchange exchange(jobs, folder);
  exchange.write_tasks(folder.program_hash());
  SlurmArray array(exchange.sbatch_arguments());
  // The controller is shared, so a long sweep asks it seldom.
  constexpr int shortest_ms = 250;
  constexpr int longest_ms = 10'000;
  for (int pause_ms = shortest_ms; !array.ended();) {
    if (!DeferredSignals::sleep(pause_ms)) {
      return;
    }
    array.poll();
    const bool complete = exchange.collect();
    jobs.on_wait(fmt::format("Slurm job {}: {}", array.id(), array.activity()));
    pause_ms = complete ? 4 * shortest_ms : std::min(longest_ms, pause_ms + pause_ms / 8);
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
      std::string report = checked_report_text(prepare(request));
      Json stored = Json::parse(report);
      folder.store(request, stored);  // so it counts even if the submitter has been killed
      return report;
    });
    write_file(
        scratch / "results" /
            (job.at("job").dump() + (result.status == JobResult::Status::ok ? ".ok" : ".failed")),
        result.text);
  }
}

}  // namespace esesim
