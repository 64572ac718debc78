#pragma once

#include <algorithm>
#include <array>
#include <cstdio>
#include <map>

#include "support/error.hpp"
#include "support/process_pool.hpp"
#include "support/text.hpp"

namespace esesim {

/// A submitted Slurm job array, which is cancelled if it is dropped before it ends.
class SlurmArray {
 public:
  /// Runs sbatch with these arguments. If sbatch refuses the job, this refuses in its words.
  explicit SlurmArray(std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), {"sbatch", "--parsable"});
    const JobResult result = run_program(arguments);
    // Among any warnings is one line of "ID" or "ID;CLUSTER".
    for (const std::string& line : split(result.text, '\n')) {
      const std::vector<std::string> parts = split(line, ';');
      if (!parts[0].empty() && parts[0].find_first_not_of("0123456789") == std::string::npos) {
        id_ = parts[0];
        cluster_ = parts.size() > 1 ? parts[1] : "";
      }
    }
    if (id_.empty()) {
      refuse("Slurm did not take the sweep: {}", slurm_words(result));
    }
  }
  SlurmArray(const SlurmArray&) = delete;
  SlurmArray& operator=(const SlurmArray&) = delete;
  ~SlurmArray() {
    try {
      if (ended_ || run_program(at_cluster({"scancel", id_}), scancel_filters).ok()) {
        return;
      }
    } catch (const InputError&) {  // scancel did not start, which leaves the job there all the same
    }
    std::fprintf(stderr, "esesim: could not cancel Slurm job %s\n", id_.c_str());
  }

  /// Asks squeue. A controller that does not answer is given some minutes before this refuses.
  void poll() {
    constexpr std::size_t max_unanswered = 30;
    const JobResult result =
        run_program(at_cluster({"squeue", "--noheader", "--all", "--array", "--states=all",
                                "--jobs=" + id_, "--format=%K|%T|%r"}),
                    squeue_filters);
    // Slurm forgets a job some minutes after its end.
    if (!result.ok() && result.text.find("Invalid job id") == std::string::npos) {
      activity_ = "squeue does not answer";
      if (++unanswered_ == max_unanswered) {
        refuse("lost sight of Slurm job {}: {}", id_, slurm_words(result));
      }
      return;
    }
    unanswered_ = 0;
    ended_ = true;
    std::size_t running = 0;
    for (const std::string& line : split(result.text, '\n')) {
      const std::vector<std::string> task = split(line, '|');
      if (task.size() < 3) {
        continue;
      }
      if (is_end_state(task[1])) {
        end_states_[task[0]] = task[1];
      } else {
        ended_ = false;
        running += task[1] == "RUNNING" ? 1 : 0;
        activity_ = printable(fmt::format("{} ({})", lower_case(task[1]), task[2]));
      }
    }
    if (running > 0) {
      activity_ = fmt::format("{} running", running);
    }
  }

  [[nodiscard]] const std::string& id() const { return id_; }
  [[nodiscard]] bool ended() const { return ended_; }
  /// What the tasks are doing: "2 running", or why none is.
  [[nodiscard]] const std::string& activity() const { return activity_; }
  /// How a task ended, as squeue last showed it, such as "TIMEOUT".
  [[nodiscard]] std::string end_state(std::size_t task) const {
    auto found = end_states_.find(std::to_string(task));
    if (found == end_states_.end()) {  // tasks that never started share one unnumbered line
      found = end_states_.find("N/A");
    }
    return found == end_states_.end() ? "its state is unknown" : found->second;
  }

 private:
  // Users keep filters in their environment, such as SQUEUE_PARTITION and SCANCEL_STATE. One that
  // hid the array would make it seem to have ended, or to have been cancelled.
  static constexpr std::string_view squeue_filters = "SQUEUE_";
  static constexpr std::string_view scancel_filters = "SCANCEL_";

  /// What a Slurm command printed, as one line.
  static std::string slurm_words(const JobResult& result) {
    return join(split(trimmed(result.text), '\n'), "; ");
  }

  static bool is_end_state(std::string_view state) {
    constexpr std::array states = {"COMPLETED",     "FAILED",    "CANCELLED",
                                   "TIMEOUT",       "DEADLINE",  "NODE_FAIL",
                                   "OUT_OF_MEMORY", "BOOT_FAIL", "PREEMPTED"};
    return std::ranges::find(states, state) != states.end();
  }

  /// Directs a Slurm command to this job's cluster.
  [[nodiscard]] std::vector<std::string> at_cluster(std::vector<std::string> words) const {
    if (!cluster_.empty()) {
      words.insert(words.begin() + 1, "--clusters=" + cluster_);
    }
    return words;
  }

  std::string id_;
  std::string cluster_;
  std::string activity_;
  std::map<std::string, std::string> end_states_;  ///< by task
  std::size_t unanswered_ = 0;
  bool ended_ = false;
};

}  // namespace esesim
