#include "study/check/check.hpp"

#include <algorithm>
#include <cmath>

#include "config/design_file.hpp"
#include "config/keys.hpp"
#include "config/source.hpp"
#include "report/report_fields.hpp"
#include "report/text_lines.hpp"
#include "study/stored_run.hpp"
#include "support/embedded.hpp"
#include "support/error.hpp"
#include "support/progress.hpp"
#include "support/version.hpp"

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

/// "pes from 16 to 8", for each key that both designs have.
std::vector<std::string> changed_keys(const Design& before, const Design& now) {
  std::vector<std::string> changes;
  for (const Key& key : all_keys()) {
    if (key.applies_to(before) && key.applies_to(now) && key.get(before) != key.get(now)) {
      changes.push_back(fmt::format("{} from {} to {}", key.name, value_text(key.get(before)),
                                    value_text(key.get(now))));
    }
  }
  return changes;
}

/// The baseline's run, with its design file as it is now, and then `settings`.
RunRequest current_request(BaselineCheck& check, const std::vector<std::string>& settings) {
  const Design& stored = check.baseline.request.design;
  const DesignOrigin& origin = check.baseline.origin;
  RunRequest request = check.baseline.request;
  std::error_code ignored;
  check.design_file_missing = origin.file && !std::filesystem::exists(*origin.file, ignored);
  if (origin.file && !check.design_file_missing) {
    request.design = load_design(*origin.file, origin.settings_in(stored));
    check.design_changes = changed_keys(stored, request.design);
  }
  apply_settings(request.design, settings);
  if (request.design.dense.images != stored.dense.images) {
    request.steps.reset();  // the baseline's steps would override the new count
  }
  check_design(request.design);
  return request;
}

bool is_acceptable(const ReportDiff& diff, const CheckOptions& options) {
  if (diff.outputs_changed || diff.no_longer_fits) {
    return false;
  }
  constexpr double rounding = 1e-9;  // so that a move of exactly the limit is within it
  if (options.max_slowdown_percent) {
    return diff.slowdown_percent() <= *options.max_slowdown_percent + rounding;
  }
  if (options.tolerance_percent > 0) {
    return std::max(std::abs(diff.cycles_percent()), std::abs(diff.time_percent())) <=
           options.tolerance_percent + rounding;
  }
  return diff.empty();
}

void judge_baseline(BaselineCheck& check, const std::string& report, const CheckOptions& options) {
  const Json& before = check.baseline.report;
  check.report = Json::parse(report);
  DesignOrigin origin = check.baseline.origin;
  origin.add_overrides(options.settings);
  origin.write_into(check.report);
  check.diff = diff_reports(before, check.report);
  // Under --set workload=..., other files are what was asked for.
  if (check.report["config"]["workload"] == check.baseline.request.design.workload) {
    check.changed_files = changed_files(before, check.report);
  }
  check.passed = is_acceptable(check.diff, options);
}

/// Says which design ran, unless it is plainly the baseline's own.
std::optional<std::string> design_remark(const BaselineCheck& check) {
  const std::optional<Path>& file = check.baseline.origin.file;
  if (check.design_file_missing) {
    return short_path(*file).string() + " is missing, so the design stored in the baseline ran";
  }
  if (!check.design_changes.empty()) {
    return fmt::format("{} has changed since the baseline was written: {}",
                       short_path(*file).string(), join(check.design_changes, ", "));
  }
  const std::string& name = check.baseline.request.design.name;
  if (!file && std::ranges::count(embedded_stems(designs.folder), name) == 0) {
    return fmt::format(
        "The baseline names no file for the design '{}', so its stored design ran; write it again "
        "with esesim run to guard the file",
        name);
  }
  return std::nullopt;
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
  if (const double moved = diff.time_percent(); moved != 0) {
    changes.push_back(
        fmt::format("{}% {} time", figure_text(std::abs(moved)), moved > 0 ? "more" : "less"));
  } else if (!diff.times.empty()) {
    changes.emplace_back("the host link's times moved");
  }
  if (const double moved = diff.cycles_percent(); moved != 0) {
    changes.push_back(
        fmt::format("{}% {} cycles", figure_text(std::abs(moved)), moved > 0 ? "more" : "fewer"));
  }
  if (!diff.counts.empty()) {
    changes.push_back(plural(diff.counts.size(), "count") + " moved");
  }
  if (diff.no_longer_fits) {
    changes.push_back("it no longer fits the " + field_text(report, "cost.device"));
  }
  if (!baseline.request.timing_only) {
    changes.emplace_back(diff.outputs_changed ? "the outputs differ" : "the same outputs");
  }
  const char* cause = changed_files.empty() ? "result changed" : "input changed";
  if (!design_changes.empty()) {
    cause = "design changed";
  }
  return fmt::format("{}: {}", passed ? "within the tolerance" : cause, join(changes, ", "));
}

std::string BaselineCheck::details(std::size_t most_counts) const {
  std::string text;
  if (const std::optional<std::string> remark = design_remark(*this)) {
    text += fmt::format("  {}\n", printable(*remark));
  }
  if (const Json& written_by = report_field(baseline.report, "host.version");
      !diff.empty() && written_by.is_string() && written_by != version()) {
    text += fmt::format(
        "  The baseline is from esesim {}, and this is {}; the changelog says which figures "
        "moved\n",
        printable(written_by.get<std::string>()), version());
  }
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
      at_place(paths[index],
               [&] { jobs.emplace_back(&check, current_request(check, options.settings)); });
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
          at_place(check.path.string(), [&] { judge_baseline(check, result.text, options); });
        });
      });
  return checks;
}

}  // namespace esesim
