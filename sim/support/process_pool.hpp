#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace esesim {

/// How a job in a child process ended.
struct JobResult {
  /// `no_room` is a refusal for want of temporary files, which is no fault of the job's.
  enum class Status : std::uint8_t { ok, refused, no_room, faulty };
  Status status = Status::ok;
  std::string text;  ///< what the job returned, or the reason

  [[nodiscard]] bool ok() const { return status == Status::ok; }
  [[nodiscard]] bool refused() const {
    return status == Status::refused || status == Status::no_room;
  }
  /// Returns the text of a job that succeeded, or throws its `InputError` or `SimulationFault`
  /// again.
  [[nodiscard]] const std::string& value() const;
};

/// Runs `job(0)` to `job(count - 1)`, each in a forked process, `parallel` at a time. SystemC
/// runs one kernel at a time, so simulations side by side need this; the caller must not have
/// simulated. `on_result` runs in the caller as jobs end. Children never outlive the caller.
void run_jobs(std::size_t count, std::size_t parallel,
              const std::function<std::string(std::size_t)>& job,
              const std::function<void(std::size_t, JobResult)>& on_result);

/// Runs one job in a forked process.
JobResult run_isolated(const std::function<std::string()>& job);

/// The cores that this process may use.
std::size_t available_cores();
/// The CPU time that it has used.
double process_seconds();

/// Runs a program from the search path to its end, with no shell between. The text is its standard
/// output and standard error together, and the status is `ok` if it exits with 0. It does not see
/// the environment variables whose names start with `hidden_prefix`, if one is given. Refuses if
/// the program cannot start.
JobResult run_program(std::vector<std::string> words, std::string_view hidden_prefix = {});

}  // namespace esesim
