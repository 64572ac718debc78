#include "study/compare.hpp"

#include <algorithm>

#include "config/design_file.hpp"
#include "config/keys.hpp"
#include "report/report_fields.hpp"
#include "report/run_report.hpp"
#include "report/table.hpp"
#include "report/text_lines.hpp"
#include "study/stored_run.hpp"
#include "support/error.hpp"
#include "support/progress.hpp"

namespace esesim {
namespace {

bool has_report(const ComparedDesign& design) { return !design.report.is_null(); }

std::string compared_workload(const std::vector<ComparedDesign>& compared) {
  const auto ran = std::ranges::find_if(compared, has_report);
  return ran == compared.end() ? compared.at(0).request.design.workload
                               : field_text(ran->report, "workload.name");
}

std::string compare_table(const std::vector<ComparedDesign>& compared) {
  std::vector<Table::Column> columns = {{"", Align::left}};
  std::vector<std::string> statuses = {"status"};
  for (const ComparedDesign& design : compared) {
    columns.push_back({design.name});
    const char* trouble = design.outcome.status == JobResult::Status::refused ? "refused" : "fault";
    statuses.emplace_back(has_report(design) ? "ok" : trouble);
  }
  Table table(columns);
  if (!std::ranges::all_of(compared, has_report)) {
    table.add(statuses);
  }
  // A row with nothing to show is left out.
  const auto add_row = [&](const char* heading,
                           const std::function<std::string(const Json&)>& cell) {
    std::vector<std::string> cells = {heading};
    for (const ComparedDesign& design : compared) {
      cells.push_back(has_report(design) ? cell(design.report) : "-");
    }
    if (std::cmp_less(std::ranges::count(cells, "-"), compared.size())) {
      table.add(cells);
    }
  };
  const auto add_field = [&](const char* heading, const char* name) {
    add_row(heading, [&](const Json& report) { return field_text(report, name); });
  };
  add_field("engine", "config.engine");
  add_row("clock, MHz", [](const Json& report) {
    return fmt::format("{:g}", report_field(report, "config.clock_mhz").get<double>());
  });
  add_field("streams", "workload.streams");
  add_field("latency of a step, us", "latency_us.per_step");
  add_field("latency in all, us", "latency_us.total");
  add_field("cycles in all", "cycles.total");
  add_row("steps a second, all streams",
          [](const Json& report) { return figure_text(1e6 / stream_step_us(report)); });
  add_field("GOPS, useful", "gops.useful");
  add_field("GOPS, dense-equivalent", "gops.dense_equivalent");
  add_field("GOPS, peak", "gops.peak");
  add_field("multipliers busy, %", "utilisation.percent");
  add_field("DDR3, GB/s", "dram.bandwidth_gbs");
  add_field("device", "cost.device");
  add_field("DSPs", "cost.dsps");
  add_field("RAM blocks", "cost.ram_blocks");
  add_field("fits", "cost.fits");
  add_field("area, mm2", "cost.area_mm2");
  add_field("power, mW", "cost.power_mw");
  add_field("chip energy, uJ", "cost.energy_uj");
  add_field("DDR3 energy, uJ", "cost.dram_energy_uj");
  add_field("total energy, uJ", "cost.total_energy_uj");
  add_row("  for a step of one stream", [](const Json& report) -> std::string {
    const Json& energy = report_field(report, "cost.total_energy_uj");
    const double steps = report_field(report, "workload.streams").get<double>() *
                         report_field(report, "config.steps").get<double>();
    return energy.is_number() ? figure_text(energy.get<double>() / steps) : "-";
  });
  add_field("error against float, %", "check.error_percent");
  return table.text();
}

}  // namespace

std::vector<Design> load_compared(const std::vector<std::string>& sources,
                                  const std::vector<std::string>& settings) {
  std::vector<Design> loaded;
  loaded.reserve(sources.size());
  for (const std::string& source : sources) {
    loaded.push_back(load_design(source));
  }
  for (const std::string& setting : settings) {
    const Key* key =
        at_place("--set " + setting, [&] { return &find_key(split(setting, '=')[0]); });
    if (std::ranges::none_of(loaded,
                             [&](const Design& design) { return key->applies_to(design); })) {
      refuse("--set {}: none of these designs has that key", setting);
    }
    for (Design& design : loaded) {
      if (key->applies_to(design)) {
        apply_settings(design, {setting});
      }
    }
  }
  for (const Design& design : loaded) {
    at_place(design.name, [&] { check_design(design); });
  }
  return loaded;
}

void run_compared(std::vector<ComparedDesign>& compared, std::size_t parallel) {
  ProgressBar progress("comparing");
  double finished = 0;
  run_jobs(
      compared.size(), parallel,
      [&](std::size_t index) { return checked_report_text(prepare(compared[index].request)); },
      [&](std::size_t index, JobResult result) {
        if (result.status == JobResult::Status::ok) {
          compared[index].report = Json::parse(std::exchange(result.text, "ok"));
          compared[index].origin.write_into(compared[index].report);
        }
        compared[index].outcome = std::move(result);
        progress.show(++finished / static_cast<double>(compared.size()));
      });
}

std::string compare_text(const std::vector<ComparedDesign>& compared) {
  TextLines warnings;
  TextLines lines;
  for (const ComparedDesign& design : compared) {
    if (const Json& warning = report_field(design.report, "check.warning"); warning.is_string()) {
      warnings.add_sentence("Warning", design.name + ": " + warning.get<std::string>());
    }
    const char* trouble = design.outcome.status == JobResult::Status::refused ? "Refused" : "Fault";
    lines.add_sentence(
        has_report(design) ? "Bottleneck" : trouble,
        design.name + ": " +
            (has_report(design) ? field_text(design.report, "bottleneck") : design.outcome.text));
  }
  return fmt::format("Workload {}\n{}\n{}\n{}", printable(compared_workload(compared)),
                     warnings.text(), compare_table(compared), lines.text());
}

Json compare_json(const std::vector<ComparedDesign>& compared, const Path& folder) {
  Json json = {{"schema_version", report_schema_version},
               {"workload", compared_workload(compared)}};
  for (const ComparedDesign& design : compared) {
    Json report = design.report;
    if (has_report(design)) {
      make_paths_relative(report, folder);
    }
    json["designs"].push_back(
        {{"design", design.name}, {"status", design.outcome.text}, {"report", report}});
  }
  return json;
}

}  // namespace esesim
