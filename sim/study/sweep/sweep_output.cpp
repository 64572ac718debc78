#include "study/sweep/sweep_output.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "report/csv.hpp"
#include "report/report_fields.hpp"
#include "report/table.hpp"
#include "report/text_lines.hpp"
#include "support/text.hpp"

namespace esesim {
namespace {

/// The scalars that any point has, since engines and devices differ in theirs.
std::vector<std::string> csv_field_names(const SweepResult& sweep) {
  std::vector<std::string> names;
  std::set<std::string> seen;
  for (const SweepPoint& point : sweep.points) {
    each_scalar(point.report, [&](const std::string& name, const Json&) {
      if (seen.insert(name).second && !sweep.grid.axis_of(name)) {
        names.push_back(name);
      }
    });
  }
  std::ranges::stable_sort(names, {}, [](const std::string& name) {
    return std::pair(name.starts_with("host."), name.starts_with("config."));
  });
  return names;
}

std::string sweep_workloads(const SweepResult& sweep) {
  std::vector<std::string> names;
  for (const SweepPoint& point : sweep.points) {
    const std::string name = field_text(point.report, "workload.name");
    if (point.ok() && std::ranges::find(names, name) == names.end()) {
      names.push_back(name);
    }
  }
  return names.empty() ? Path(sweep.grid.base().design.workload).stem().string()
                       : join(names, ", ");
}

struct SweepColumn {
  const char* heading;
  const char* field;
};

/// Those that some point has a value for.
std::vector<SweepColumn> sweep_columns(const SweepResult& sweep) {
  std::vector<SweepColumn> columns = {{"us/step", "latency_us.per_step"},
                                      {"cycles/step", "cycles.per_step"},
                                      {"GOPS", "gops.useful"},
                                      {"busy %", "utilisation.percent"},
                                      {"DSPs", "cost.dsps"},
                                      {"RAM", "cost.ram_blocks"},
                                      {"fits", "cost.fits"},
                                      {"mm2", "cost.area_mm2"},
                                      {"uJ", "cost.energy_uj"}};
  if (std::ranges::any_of(sweep.grid.axes(), [](const Axis& axis) {
        return axis.key.starts_with("bits.") || axis.key.starts_with("prune.");
      })) {
    columns.push_back({"error", "check.max_error_unpruned"});
  }
  std::erase_if(columns, [&](const SweepColumn& column) {
    return std::ranges::all_of(sweep.points, [&](const SweepPoint& point) {
      return report_field(point.report, column.field).is_null();
    });
  });
  return columns;
}

/// All points of a small sweep; of a large one the best, the fastest, and some of the front and
/// of the failures.
std::set<std::size_t> points_to_show(const SweepResult& sweep) {
  constexpr std::size_t most_rows = 100;
  const bool small = sweep.points.size() <= most_rows;
  std::set<std::size_t> shown;
  std::vector<std::pair<double, std::size_t>> times;
  std::size_t failures = 0;
  for (std::size_t point = 0; point < sweep.points.size(); ++point) {
    const bool ok = sweep.points[point].ok();
    if (ok) {
      times.emplace_back(stream_step_us(sweep.points[point].report), point);
    }
    if (small || sweep.findings.best[point] || (!ok && ++failures <= 10)) {
      shown.insert(point);
    }
  }
  std::ranges::sort(times);
  for (std::size_t place = 0; place < times.size() && shown.size() < most_rows; ++place) {
    if (place < 20 || sweep.on_front(times[place].second)) {
      shown.insert(times[place].second);
    }
  }
  return shown;
}

std::string sweep_table(const SweepResult& sweep, const std::set<std::size_t>& shown) {
  const std::vector<SweepColumn> figures = sweep_columns(sweep);
  std::vector<Table::Column> columns;
  for (const Axis& axis : sweep.grid.axes()) {
    columns.push_back({axis.key});
  }
  if (sweep.findings.per_stream) {
    columns.push_back({"us/stream"});
  }
  for (const SweepColumn& figure : figures) {
    columns.push_back({figure.heading});
  }
  columns.push_back({"", Align::left});
  Table table(columns);
  for (const std::size_t index : shown) {
    const SweepPoint& point = sweep.points[index];
    std::vector<std::string> cells = sweep.grid.values(index);
    if (!point.ok()) {
      cells.push_back("failed: " + point.failure);
      table.add(cells);
      continue;
    }
    if (sweep.findings.per_stream) {
      cells.push_back(figure_text(stream_step_us(point.report)));
    }
    for (const SweepColumn& figure : figures) {
      cells.push_back(field_text(point.report, figure.field));
    }
    cells.push_back(fmt::format("{:<{}}{}", sweep.on_front(index) ? "Pareto" : "",
                                sweep.findings.pareto.empty() ? 0 : 7,
                                sweep.findings.best[index] ? "best" : ""));
    table.add(cells);
  }
  return table.text();
}

}  // namespace

void write_sweep_csv(OutputFile& file, const SweepResult& sweep) {
  const std::vector<std::string> names = csv_field_names(sweep);
  for (const Axis& axis : sweep.grid.axes()) {
    file.write(axis.key + ",");
  }
  file.write("status,pareto,");
  for (const std::string& name : names) {
    file.write(csv_text(name) + ",");
  }
  file.write("host.report\n");
  for (std::size_t index = 0; index < sweep.points.size(); ++index) {
    const SweepPoint& point = sweep.points[index];
    std::string row;
    for (const std::string& value : sweep.grid.values(index)) {
      row += csv_text(value) + ",";
    }
    const bool judged = point.ok() && !sweep.findings.pareto.empty();
    row += csv_text(point.status()) + "," + (judged ? csv_value(sweep.on_front(index)) : "") + ",";
    for (const std::string& name : names) {
      row += csv_value(report_field(point.report, name)) + ",";
    }
    file.write(row + point.report_name + "\n");
  }
}

std::string sweep_text(const SweepResult& sweep, const Path& folder) {
  const auto failed = std::ranges::count(sweep.points, false, &SweepPoint::ok);
  const auto reused = std::ranges::count(sweep.points, true, &SweepPoint::reused);
  const std::set<std::size_t> shown = points_to_show(sweep);
  std::vector<std::string> counts = {plural(sweep.points.size(), "point")};
  if (reused > 0) {
    counts.push_back(count_text(reused) + " reused");
  }
  if (failed > 0) {
    counts.push_back(count_text(failed) + " failed");
  }
  if (shown.size() < sweep.points.size()) {
    counts.push_back(count_text(shown.size()) + " shown here");
  }
  TextLines lines;
  for (const SweepFindings::Note& note : sweep.findings.notes) {
    lines.add_sentence(note.label, note.sentence);
  }
  lines.add("Files", {folder / SweepFolder::csv_name, folder / SweepFolder::html_name});
  const std::string title = fmt::format("{} on {}: {}", sweep.grid.base().design.name,
                                        sweep_workloads(sweep), join(counts, ", "));
  return fmt::format("{}\n\n{}\n{}", printable(title), sweep_table(sweep, shown), lines.text());
}

Json sweep_json(SweepResult sweep) {
  Json json = {{"design", sweep.grid.base().design.name},
               {"workload", sweep_workloads(sweep)},
               {"notes", Json::array()}};
  for (const SweepFindings::Note& note : sweep.findings.notes) {
    json["notes"].push_back(fmt::format("{}: {}.", note.label, note.sentence));
  }
  for (const Axis& axis : sweep.grid.axes()) {
    json["axes"].push_back({{"key", axis.key}, {"values", axis.values}});
  }
  for (std::size_t index = 0; index < sweep.points.size(); ++index) {
    Json point = {{"values", sweep.grid.values(index)},
                  {"status", sweep.points[index].status()},
                  {"pareto", sweep.on_front(index)}};
    point["report"] = std::move(sweep.points[index].report);
    json["points"].push_back(std::move(point));
  }
  return json;
}

}  // namespace esesim
