#pragma once

#include <functional>
#include <string>

namespace esesim {

/// How a job in a child process ended.
struct JobResult {
  enum class Status : std::uint8_t { ok, refused, faulty };
  Status status = Status::ok;
  std::string text;  ///< what the job returned, or the reason

  /// The text, or the job's `InputError` or `SimulationFault` again.
  [[nodiscard]] const std::string& value() const;
};

/// Runs `job(0)` to `job(count - 1)`, each in a forked process, `parallel` at a time. SystemC
/// elaborates once a process, so every simulation after the first needs this; the caller must not
/// have simulated. `on_result` runs in the caller as jobs end. Children never outlive the caller.
void run_jobs(std::size_t count, std::size_t parallel,
              const std::function<std::string(std::size_t)>& job,
              const std::function<void(std::size_t, JobResult)>& on_result);

JobResult run_isolated(const std::function<std::string()>& job);

/// The cores that this process may use.
std::size_t available_cores();

}  // namespace esesim
