#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "report/table.hpp"
#include "report/text_lines.hpp"
#include "study/sweep/sweep_output.hpp"
#include "support/text.hpp"

namespace esesim {
namespace {

struct SweepColumn {
  const char* heading;
  const char* figure;
  bool is_deviation = false;  ///< over seeds, in place of the mean
};

/// Those that some point has a value for.
std::vector<SweepColumn> sweep_columns(const SweepResult& sweep) {
  const std::vector<Candidate>& candidates = sweep.findings.candidates;
  const auto any_has = [&](const char* figure) {
    return std::ranges::any_of(
        candidates, [&](const Candidate& candidate) { return candidate.text(figure) != "-"; });
  };
  std::vector<SweepColumn> columns = {
      {"us/step", step_time_figure},
      {"cycles/step", "cycles.per_step"},
      {"GOPS", "gops.useful"},
      {"busy %", "utilisation.percent"},
      {"DSPs", "cost.dsps"},
      {"RAM", "cost.ram_blocks"},
      {"fits", "cost.fits"},
      {"mm2", "cost.area_mm2"},
      {any_has("cost.energy_uj") ? "uJ" : "DDR3 uJ", "cost.total_energy_uj"}};
  if (sweep.findings.per_stream) {
    columns.insert(columns.begin(), {"us/stream", stream_time_figure});
  }
  if (sweep.grid.axis_of("seed")) {
    columns.insert(columns.begin() + 1, {"+/-", sweep.findings.time_figure(), true});
  }
  const auto shapes_values = [](const Axis& axis) {
    return axis.key.starts_with("bits.") || axis.key.starts_with("prune.") ||
           axis.key.starts_with("numbers.") || axis.key.ends_with(".table");
  };
  if (std::ranges::any_of(candidates, &Candidate::is_trained) ||
      std::ranges::any_of(sweep.grid.axes(), shapes_values)) {
    columns.push_back({"error, %", error_figure});
  }
  std::erase_if(columns, [&](const SweepColumn& column) { return !any_has(column.figure); });
  return columns;
}

/// The table's rows, by their first point. A point that failed has no candidate.
using SweepRows = std::map<std::size_t, const Candidate*>;

/// All rows of a small sweep; of a large one the best, the fastest, and some of the front and of
/// the failures.
SweepRows rows_to_show(const SweepResult& sweep, std::size_t failed) {
  constexpr std::size_t most_rows = 100;
  const SweepFindings& findings = sweep.findings;
  const bool small = findings.candidates.size() + failed <= most_rows;
  SweepRows rows;
  for (std::size_t point = 0; point < sweep.points.size(); ++point) {
    if (!sweep.points[point].ok() && (small || rows.size() < 10)) {
      rows[point] = nullptr;
    }
  }
  for (const Candidate& candidate : findings.candidates) {
    if (small || candidate.best) {
      rows[candidate.points[0]] = &candidate;
    }
  }
  for (std::size_t place = 0; place < findings.ranking.size() && rows.size() < most_rows; ++place) {
    const Candidate& candidate = findings.candidates[findings.ranking[place]];
    if (place < 20 || candidate.on_front == true) {
      rows[candidate.points[0]] = &candidate;
    }
  }
  return rows;
}

std::string sweep_table(const SweepResult& sweep, const SweepRows& rows) {
  const std::vector<SweepColumn> figures = sweep_columns(sweep);
  std::vector<Table::Column> columns;
  for (const Axis& axis : sweep.grid.axes()) {
    columns.push_back({axis.key});
  }
  for (const SweepColumn& column : figures) {
    columns.push_back({column.heading});
  }
  columns.push_back({"", Align::left});
  Table table(columns);
  for (const auto& [point, candidate] : rows) {
    std::vector<std::string> cells = sweep.grid.values(point);
    if (candidate == nullptr) {
      cells.push_back("failed: " + sweep.points[point].failure);
      table.add(cells);
      continue;
    }
    if (const auto axis = sweep.grid.axis_of("seed"); axis && candidate->points.size() > 1) {
      cells[*axis] = "mean of " + count_text(candidate->points.size());
    }
    for (const SweepColumn& column : figures) {
      cells.push_back(column.is_deviation
                          ? figure_text(candidate->spread(column.figure).value().deviation)
                          : candidate->text(column.figure));
    }
    const char* verdict = candidate->loses_answers() ? "loses answers" : "";
    cells.push_back(fmt::format("{:<{}}{}", candidate->on_front == true ? "Pareto" : "",
                                sweep.findings.fronts.empty() ? 0 : 7,
                                candidate->best && !candidate->label.empty() ? "best" : verdict));
    table.add(cells);
  }
  return table.text();
}

}  // namespace

std::string sweep_text(const SweepResult& sweep, const Path& folder) {
  const auto failed = std::ranges::count(sweep.points, false, &SweepPoint::ok);
  const auto reused = std::ranges::count(sweep.points, true, &SweepPoint::reused);
  const SweepRows rows = rows_to_show(sweep, failed);
  std::vector<std::string> counts = {plural(sweep.points.size(), "point")};
  if (reused > 0) {
    counts.push_back(count_text(reused) + " reused");
  }
  if (failed > 0) {
    counts.push_back(count_text(failed) + " failed");
  }
  if (rows.size() < sweep.findings.candidates.size() + failed) {
    counts.push_back(count_text(rows.size()) + " shown here");
  }
  TextLines lines;
  for (const SweepFindings::Note& note : sweep.findings.notes) {
    lines.add_sentence(note.label, note.sentence);
  }
  lines.add("Files", {folder / SweepFolder::csv_name, folder / SweepFolder::html_name});
  const std::string title = fmt::format("{} on {}: {}", sweep.grid.base().design.name,
                                        sweep.workloads(), join(counts, ", "));
  return fmt::format("{}\n\n{}\n{}", printable(title), sweep_table(sweep, rows), lines.text());
}

}  // namespace esesim
