#include "study/sweep/slurm_array.hpp"

#include <algorithm>
#include <array>
#include <cstdio>

#include "study/sweep/subprocess.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace esesim {
namespace {

// Users keep filters in their environment, such as SQUEUE_PARTITION and SCANCEL_STATE. One that hid
// the array would make it seem to have ended, or to have been cancelled.
constexpr std::string_view squeue_filters = "SQUEUE_";
constexpr std::string_view scancel_filters = "SCANCEL_";

std::string slurm_words(const ProgramResult& result) {
  return join(split(trimmed(result.output), '\n'), "; ");
}

bool is_end_state(std::string_view state) {
  constexpr std::array states = {"COMPLETED", "FAILED",        "CANCELLED", "TIMEOUT",  "DEADLINE",
                                 "NODE_FAIL", "OUT_OF_MEMORY", "BOOT_FAIL", "PREEMPTED"};
  return std::ranges::find(states, state) != states.end();
}

}  // namespace

SlurmArray::SlurmArray(const std::vector<std::string>& arguments) {
  std::vector<std::string> words = {"sbatch", "--parsable"};
  words.insert(words.end(), arguments.begin(), arguments.end());
  const ProgramResult result = run_program(words);
  // Among any warnings is one line of "ID" or "ID;CLUSTER".
  for (const std::string& line : split(result.output, '\n')) {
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

SlurmArray::~SlurmArray() {
  bool cancelled = false;
  try {
    cancelled = ended_ || run_program(at_cluster({"scancel", id_}), scancel_filters).succeeded;
  } catch (const std::exception&) {
    cancelled = false;
  }
  if (!cancelled) {
    std::fprintf(stderr, "esesim: could not cancel Slurm job %s\n", id_.c_str());
  }
}

void SlurmArray::poll() {
  constexpr std::size_t most_unanswered = 30;
  const ProgramResult result =
      run_program(at_cluster({"squeue", "--noheader", "--all", "--array", "--states=all",
                              "--jobs=" + id_, "--format=%K|%T|%r"}),
                  squeue_filters);
  // Slurm forgets a job some minutes after its end.
  if (!result.succeeded && result.output.find("Invalid job id") == std::string::npos) {
    activity_ = "squeue does not answer";
    if (++unanswered_ == most_unanswered) {
      refuse("lost sight of Slurm job {}: {}", id_, slurm_words(result));
    }
    return;
  }
  unanswered_ = 0;
  ended_ = true;
  std::size_t running = 0;
  for (const std::string& line : split(result.output, '\n')) {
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

std::optional<std::string> SlurmArray::end_state(std::size_t task) const {
  auto found = end_states_.find(std::to_string(task));
  if (found == end_states_.end()) {  // tasks that never started share one unnumbered line
    found = end_states_.find("N/A");
  }
  return found == end_states_.end() ? std::nullopt : std::optional(found->second);
}

std::vector<std::string> SlurmArray::at_cluster(std::vector<std::string> words) const {
  if (!cluster_.empty()) {
    words.insert(words.begin() + 1, "--clusters=" + cluster_);
  }
  return words;
}

}  // namespace esesim
