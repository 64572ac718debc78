#pragma once

#include <map>
#include <string>
#include <vector>

namespace esesim {

/// A submitted Slurm job array, which is cancelled if it is dropped before it ends.
class SlurmArray {
 public:
  /// Runs sbatch with these arguments. If sbatch refuses the job, this refuses in its words.
  explicit SlurmArray(std::vector<std::string> arguments);
  SlurmArray(const SlurmArray&) = delete;
  SlurmArray& operator=(const SlurmArray&) = delete;
  ~SlurmArray();

  /// Asks squeue. A controller that does not answer is given some minutes before this refuses.
  void poll();

  [[nodiscard]] const std::string& id() const { return id_; }
  [[nodiscard]] bool ended() const { return ended_; }
  /// What the tasks are doing: "2 running", or why none is.
  [[nodiscard]] const std::string& activity() const { return activity_; }
  /// How a task ended, as squeue last showed it, such as "TIMEOUT".
  [[nodiscard]] std::string end_state(std::size_t task) const;

 private:
  /// Directs a Slurm command to this job's cluster.
  [[nodiscard]] std::vector<std::string> at_cluster(std::vector<std::string> words) const;

  std::string id_;
  std::string cluster_;
  std::string activity_;
  std::map<std::string, std::string> end_states_;  ///< by task
  std::size_t unanswered_ = 0;
  bool ended_ = false;
};

}  // namespace esesim
