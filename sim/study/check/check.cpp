#include "study/check/check.hpp"

#include <cmath>

#include "config/design_file.hpp"
#include "config/keys.hpp"
#include "config/source.hpp"
#include "report/report_fields.hpp"
#include "report/text_lines.hpp"
#include "study/stored_run.hpp"
#include "support/error.hpp"
#include "support/progress.hpp"

namespace esesim {
namespace {

/// Keeps a refusal as the baseline's outcome.
template <class Step>
void try_for_baseline(BaselineCheck& check, const Step& step) {
  try {
    step();
  } catch (const InputError& error) {
    check.outcome = {JobResult::Status::refused, error.what()};
  }
}

RunRequest with_settings(RunRequest request, const std::vector<std::string>& settings) {
  const unsigned images = request.design.dense.images;
  apply_settings(request.design, settings);
  if (request.design.dense.images != images) {
    request.steps.reset();  // the baseline's steps would override the new count
  }
  check_design(request.design);
  return request;
}

void judge_baseline(BaselineCheck& check, const std::string& report, double tolerance_percent) {
  const Json& before = check.baseline.report;
  check.report = Json::parse(report);
  check.diff = diff_reports(before, check.report);
  // Under --set workload=..., other files are what was asked for.
  if (check.report["config"]["workload"] == check.baseline.request.design.workload) {
    check.changed_files = changed_files(before, check.report);
  }
  check.passed =
      check.diff.empty() || (tolerance_percent > 0 && !check.diff.outputs_changed &&
                             std::abs(check.diff.latency_percent()) <= tolerance_percent);
}

}  // namespace

std::string BaselineCheck::verdict() const {
  if (!ran()) {
    return outcome.text;
  }
  if (diff.empty()) {
    return fmt::format("identical, {} cycles", field_text(report, "cycles.total"));
  }
  std::vector<std::string> changes;
  if (const double moved = diff.latency_percent(); moved != 0) {
    changes.push_back(
        fmt::format("{}% {} cycles", figure_text(std::abs(moved)), moved > 0 ? "more" : "fewer"));
  }
  if (!diff.counts.empty()) {
    changes.push_back(plural(diff.counts.size(), "count") + " moved");
  }
  changes.emplace_back(diff.outputs_changed ? "the outputs differ" : "the same outputs");
  if (baseline.request.timing_only) {
    changes.pop_back();
  }
  const char* cause = changed_files.empty() ? "result changed" : "input changed";
  return fmt::format("{}: {}", passed ? "within the tolerance" : cause, join(changes, ", "));
}

std::string BaselineCheck::details(std::size_t most_counts) const {
  std::string text;
  for (const Path& file : baseline.left_behind) {
    text += fmt::format("  Read {}, from where the baseline was written\n",
                        printable(short_path(file).string()));
  }
  for (const Path& file : changed_files) {
    text += fmt::format("  {} has changed since the baseline was written\n",
                        printable(short_path(file).string()));
  }
  return text + diff_text(diff, most_counts);
}

JunitCase BaselineCheck::junit_case() const {
  if (!ran()) {
    return {path.string(), JunitCase::Result::error, verdict(), verdict()};
  }
  return {path.string(), passed ? JunitCase::Result::passed : JunitCase::Result::failure, verdict(),
          fmt::format("{} on {}: {}\n{}", field_text(report, "design"),
                      field_text(report, "workload.name"), verdict(), details(1000)),
          report["host"]["total_s"]};
}

std::vector<BaselineCheck> check_baselines(const std::vector<std::string>& paths,
                                           const CheckOptions& options) {
  std::vector<BaselineCheck> checks(paths.size());
  std::vector<std::pair<BaselineCheck*, RunRequest>> jobs;
  for (std::size_t index = 0; index < paths.size(); ++index) {
    BaselineCheck& check = checks[index];
    check.path = paths[index];
    try_for_baseline(check, [&] {
      check.baseline = read_baseline(check.path);
      at_place(paths[index], [&] {
        jobs.emplace_back(&check, with_settings(check.baseline.request, options.settings));
      });
    });
  }
  ProgressBar progress("checking");
  double finished = 0;
  run_jobs(
      jobs.size(), options.parallel,
      [&](std::size_t job) { return checked_report_text(prepare(jobs[job].second)); },
      [&](std::size_t job, const JobResult& result) {
        BaselineCheck& check = *jobs[job].first;
        progress.show(++finished / static_cast<double>(jobs.size()));
        if (result.status != JobResult::Status::ok) {
          check.outcome = {result.status, check.path.string() + ": " + result.text};
          return;
        }
        try_for_baseline(check, [&] {
          at_place(check.path.string(),
                   [&] { judge_baseline(check, result.text, options.tolerance_percent); });
        });
      });
  return checks;
}

}  // namespace esesim
