#include <algorithm>

#include "cli/commands.hpp"
#include "cli/outputs.hpp"
#include "report/text_lines.hpp"
#include "study/check/check.hpp"
#include "support/error.hpp"

namespace esesim {
namespace {

std::optional<double> read_percent(const Arguments& arguments, const std::string& option) {
  std::optional<std::string> text = arguments.text(option);
  if (!text) {
    return std::nullopt;
  }
  if (text->ends_with('%')) {
    text->pop_back();
  }
  return parse_real("--" + option, *text, 0, 1e6);
}

CheckOptions read_check_options(const Arguments& arguments) {
  for (const std::string& setting : arguments.all("set")) {
    at_place("--set " + setting, [&] { key_of_setting(setting); });
  }
  for (const char* limit : {"tolerance", "max-slowdown"}) {
    if (arguments.has("update") && arguments.has(limit)) {
      refuse("--update rewrites whatever has changed, so --{} would have no effect", limit);
    }
  }
  if (arguments.has("tolerance") && arguments.has("max-slowdown")) {
    refuse("--tolerance limits moves either way and --max-slowdown only slow-downs; give one");
  }
  return {arguments.all("set"), read_percent(arguments, "tolerance").value_or(0),
          read_percent(arguments, "max-slowdown"),
          read_jobs(arguments).value_or(available_cores())};
}

/// Returns whether it has rewritten the baseline. It leaves one alone if only the host's timings
/// would change, to keep version control quiet.
bool update_baseline(const BaselineCheck& check, Outputs& files) {
  Json report = check.outcome.report;
  make_paths_relative(report, check.path.parent_path());
  Json before = check.baseline.report;
  before["host"] = report["host"];
  if (before == report) {
    return false;
  }
  files.rewrite(check.path, json_text(report));
  return true;
}

/// Says why each baseline that could not be run failed, and returns the gravest status.
ExitStatus complain_of_baselines(const std::vector<BaselineCheck>& checks) {
  ExitStatus status = ExitStatus::ok;
  for (const BaselineCheck& check : checks) {
    if (!check.outcome.ok()) {
      const auto kind =
          check.outcome.refused() ? ExitStatus::bad_input : ExitStatus::simulation_fault;
      status = std::max(status, complain(check.verdict(), kind));
    }
  }
  return status;
}

ExitStatus check_all(const Arguments& arguments) {
  constexpr std::size_t counts_shown = 12;
  Outputs files(arguments);
  OutputFile* junit_file = files.open("junit");
  const auto checks = check_baselines(arguments.operands, read_check_options(arguments));
  files.protect();
  const ExitStatus trouble = complain_of_baselines(checks);
  const bool update = arguments.has("update") && trouble == ExitStatus::ok;

  std::string text;
  std::size_t updated = 0;
  for (const BaselineCheck& check : checks) {
    if (check.outcome.ok()) {
      const bool rewritten = update && update_baseline(check, files);
      updated += rewritten ? 1 : 0;
      const char* word = check.passed ? "ok" : "FAILED";
      text +=
          fmt::format("{:<8}{}: {}\n{}", rewritten ? "updated" : word,
                      printable(check.path.string()), check.verdict(), check.details(counts_shown));
    }
  }
  const auto passed = std::ranges::count(checks, true, &BaselineCheck::passed);
  if (checks.size() > 1 && !text.empty()) {
    text +=
        fmt::format("\n{} of {} baselines {}\n", update ? count_text(updated) : count_text(passed),
                    checks.size(), update ? "updated" : "passed");
  }
  if (junit_file != nullptr) {
    junit_file->write(junit_xml(checks));
  }
  files.commit(text);
  const bool fine = update || std::cmp_equal(passed, checks.size());
  return std::max(trouble, fine ? ExitStatus::ok : ExitStatus::check_failed);
}

}  // namespace

Command check_command() {
  return {"check",
          "BASELINE.json...",
          "Repeat saved runs, and fail if a time, a count or an output has changed",
          {{"set", "KEY=VALUE", "try this change of the design against the baselines", true},
           {"tolerance", "PERCENT", "let the latency move this far either way (default: exact)"},
           {"max-slowdown", "PERCENT", "let it be this much slower, and any amount faster"},
           {"update", "", "rewrite the baselines that have changed"},
           {"junit", "FILE", "write the verdicts as JUnit XML"},
           jobs_option()},
          check_all};
}

}  // namespace esesim
