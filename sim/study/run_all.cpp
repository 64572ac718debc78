#include "study/run_all.hpp"

#include "report/run_report.hpp"
#include "support/error.hpp"
#include "support/progress.hpp"

namespace esesim {

RunOutcome RunOutcome::of_job(const JobResult& result) {
  return result.ok() ? RunOutcome{{result.status, "ok"}, Json::parse(result.text)}
                     : RunOutcome{result};
}

void run_all(const std::string& activity, std::size_t count, std::size_t parallel,
             const std::function<Json(std::size_t)>& simulate, const OnOutcome& on_outcome) {
  ProgressBar progress(activity);
  std::size_t finished = 0;
  run_jobs(
      count, parallel, [&](std::size_t index) { return json_text(simulate(index)); },
      [&](std::size_t index, const JobResult& result) {
        on_outcome(index, RunOutcome::of_job(result));
        progress.show_count(++finished, count);
      });
}

Json checked_report(const Job& job) {
  const Result result = run(job);
  require_bit_exact(result);
  return to_json(result);
}

void require_rereadable(const Path& file) {
  if (std::error_code ignored; std::filesystem::is_other(file, ignored)) {
    refuse("{} is not a regular file, and every run has to read it", file.string());
  }
  open_input(file);
}

}  // namespace esesim
