#include "study/check/baseline.hpp"

#include "report/report_fields.hpp"
#include "report/run_report.hpp"
#include "study/stored_run.hpp"
#include "support/error.hpp"

namespace esesim {
namespace {

void check_is_report(const Json& report) {
  const auto expect = [&](std::string_view name, bool (Json::*is_right)() const noexcept) {
    if (!(report_field(report, name).*is_right)()) {
      refuse("'{}' is missing or damaged; a baseline is a report from esesim run --json", name);
    }
  };
  expect("schema_version", &Json::is_number_unsigned);
  if (report["schema_version"] > report_schema_version) {
    refuse("its schema_version is {}, from a later esesim; this one reads up to {}",
           report["schema_version"].dump(), report_schema_version);
  }
  expect("config.workload", &Json::is_string);
  expect("cycles.total", &Json::is_number_unsigned);
  expect("cycles.per_step", &Json::is_number);
  expect("check", &Json::is_object);
  // Only a run without values has no hash. Some people strip `host` before they commit a report.
  if (!report_field(report, "check.bit_exact").is_null() ||
      report_field(report, "host.timing_only") == false) {
    expect("check.output_hash", &Json::is_string);
  }
}

/// Makes a path of the report absolute.
void locate_file(Json& value, const Path& folder, Baseline& baseline) {
  const Path given = value.get<std::string>();
  const Path beside = (folder / given).lexically_normal();
  value = beside.string();
  const Json& origin = report_field(baseline.report, "host.folder");
  if (std::error_code ignored; origin.is_string() && !std::filesystem::exists(beside, ignored)) {
    const Path original = (origin.get<std::string>() / given).lexically_normal();
    if (std::filesystem::exists(original, ignored)) {
      value = original.string();
      baseline.left_behind.push_back(original);
    }
  }
}

}  // namespace

Baseline read_baseline(const Path& path) {
  Baseline baseline{read_json_file(path), {}, {}};
  at_place(path.string(), [&] {
    check_is_report(baseline.report);
    Json config = baseline.report["config"];
    for (const std::string key : {"workload", "input", "calibration"}) {
      Json& value = config[key];
      if (value.is_string() &&
          (key != "workload" || Path(value.get<std::string>()).has_parent_path())) {
        locate_file(value, absolute_path(path).parent_path(), baseline);
      }
    }
    baseline.request = request_from_json(
        {{"design", report_field(baseline.report, "design")}, {"config", config}});
    baseline.request.timing_only = report_field(baseline.report, "check.output_hash").is_null();
  });
  return baseline;
}

std::vector<Path> changed_files(const Json& baseline, const Json& now) {
  const Json& before = report_field(baseline, "config.files");
  std::vector<Path> changed;
  std::size_t index = 0;
  for (const Json& file : now.at("config").at("files")) {
    if (before.is_array() &&
        (index >= before.size() || report_field(before[index], "hash") != file.at("hash"))) {
      changed.emplace_back(file.at("path").get<std::string>());
    }
    ++index;
  }
  return changed;
}

}  // namespace esesim
