#include "study/sweep/sweep_output.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "report/csv.hpp"
#include "report/report_fields.hpp"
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

/// The cells that all seeds of a candidate share, by the names of their columns.
Json verdict_cells(const Candidate* candidate, bool with_seeds) {
  const bool ran = candidate != nullptr;
  Json cells = {{"pareto", ran && candidate->on_front ? Json(*candidate->on_front) : Json()},
                {"best", ran ? Json(candidate->best) : Json()}};
  if (with_seeds) {
    cells["seeds.count"] = ran ? Json(candidate->points.size()) : Json();
    for (const std::string figure : repeated_figures) {
      const auto spread = ran ? candidate->spread(figure) : std::nullopt;
      cells["seeds.mean." + figure] = spread ? Json(spread->mean) : Json();
      cells["seeds.sd." + figure] = spread ? Json(spread->deviation) : Json();
    }
  }
  return cells;
}

Json seeds_json(const Candidate& candidate) {
  Json seeds = {{"count", candidate.points.size()}};
  for (const char* figure : repeated_figures) {
    if (const auto spread = candidate.spread(figure)) {
      seeds["figures"][figure] = {{"mean", spread->mean},
                                  {"sd", spread->deviation},
                                  {"min", spread->least},
                                  {"max", spread->greatest}};
    }
  }
  return seeds;
}

/// Adds `fronts`, and gives each point what was found of its candidate.
void add_verdicts(Json& page, const SweepResult& sweep) {
  Json& points = page["points"];
  for (const Candidate& candidate : sweep.findings.candidates) {
    const Json verdict = {{"best", candidate.best},
                          {"pareto", candidate.on_front == true},
                          {"ranked",
                           {{step_time_figure, candidate.mean(step_time_figure)},
                            {stream_time_figure, candidate.mean(stream_time_figure)}}},
                          {"seeds", sweep.grid.axis_of("seed") ? seeds_json(candidate) : Json()}};
    for (const std::size_t point : candidate.points) {
      points[point].update(verdict);
    }
  }
  Json fronts = Json::array();
  for (const SweepFindings::Front& front : sweep.findings.fronts) {
    std::set<std::size_t> members;
    for (const std::size_t index : front.candidates) {
      const Candidate& candidate = sweep.findings.candidates[index];
      members.insert(candidate.points.begin(), candidate.points.end());
      for (const std::string& figure : front.figures) {
        const double mean = candidate.spread(figure).value_or(Spread()).mean;
        for (const std::size_t point : candidate.points) {
          points[point]["ranked"][figure] = mean;
        }
      }
    }
    fronts.push_back(
        {{"workload", sweep.findings.candidates[front.candidates[0]].text("workload.name")},
         {"figures", front.figures},
         {"points", members}});
  }
  page["fronts"] = std::move(fronts);
}

}  // namespace

std::string SweepResult::workloads() const {
  std::vector<std::string> names;
  for (const Candidate& candidate : findings.candidates) {
    const std::string name = candidate.text("workload.name");
    if (std::ranges::find(names, name) == names.end()) {
      names.push_back(name);
    }
  }
  return names.empty() ? Path(grid.base().design.workload).stem().string() : join(names, ", ");
}

void write_sweep_csv(OutputFile& file, const SweepResult& sweep) {
  const std::vector<std::string> names = csv_field_names(sweep);
  const bool with_seeds = sweep.grid.axis_of("seed").has_value();
  const Json no_verdict = verdict_cells(nullptr, with_seeds);
  for (const Axis& axis : sweep.grid.axes()) {
    file.write(axis.key + ",");
  }
  file.write("status,");
  for (const auto& cell : no_verdict.items()) {
    file.write(cell.key() + ",");
  }
  for (const std::string& name : names) {
    file.write(csv_text(name) + ",");
  }
  file.write("host.report\n");

  std::vector<std::string> verdicts(sweep.points.size(), std::string(no_verdict.size(), ','));
  for (const Candidate& candidate : sweep.findings.candidates) {
    std::string cells;
    for (const Json& cell : verdict_cells(&candidate, with_seeds)) {
      cells += csv_value(cell) + ",";
    }
    for (const std::size_t point : candidate.points) {
      verdicts[point] = cells;
    }
  }
  for (std::size_t index = 0; index < sweep.points.size(); ++index) {
    const SweepPoint& point = sweep.points[index];
    std::string row;
    for (const std::string& value : sweep.grid.values(index)) {
      row += csv_text(value) + ",";
    }
    row += csv_text(point.status()) + "," + verdicts[index];
    for (const std::string& name : names) {
      row += csv_value(report_field(point.report, name)) + ",";
    }
    file.write(row + point.report_name + "\n");
  }
}

Json sweep_json(SweepResult sweep) {
  const RunRequest& base = sweep.grid.base();
  const auto file_name = [](const std::optional<Path>& path) {
    return path ? Json(path->filename().string()) : Json();
  };
  const auto seed_axis = sweep.grid.axis_of("seed");
  Json page = {{"design", base.design.name},
               {"workload", sweep.workloads()},
               {"settings", sweep.settings},
               {"input", file_name(base.input)},
               {"calibration", file_name(base.calibration)},
               {"timing_only", base.timing_only},
               {"time_figure", sweep.findings.time_figure()},
               {"seed_axis", seed_axis ? Json(*seed_axis) : Json()},
               {"notes", Json::array()}};
  for (const SweepFindings::Note& note : sweep.findings.notes) {
    page["notes"].push_back(fmt::format("{}: {}.", note.label, note.sentence));
  }
  for (const Axis& axis : sweep.grid.axes()) {
    page["axes"].push_back({{"key", axis.key}, {"values", axis.values}});
  }
  for (std::size_t index = 0; index < sweep.points.size(); ++index) {
    page["points"].push_back({{"values", sweep.grid.values(index)},
                              {"status", sweep.points[index].status()},
                              {"best", false},
                              {"pareto", false},
                              {"ranked", nullptr},
                              {"seeds", nullptr}});
  }
  add_verdicts(page, sweep);
  for (std::size_t index = 0; index < sweep.points.size(); ++index) {
    page["points"][index]["report"] = std::move(sweep.points[index].report);
  }
  return page;
}

}  // namespace esesim
