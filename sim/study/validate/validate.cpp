#include "study/validate/validate.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "config/design_file.hpp"
#include "run/run.hpp"
#include "support/error.hpp"
#include "support/json.hpp"
#include "support/process_pool.hpp"
#include "support/text.hpp"

namespace esesim {
namespace {

/// Values are computed only where they decide the timing.
Json perform_experiment(const Experiment& experiment) {
  const Design& design = experiment.design;
  if (const auto& replay = experiment.replay) {
    const DramReplay result = replay_dram(
        design.dram, synthetic_trace(replay->trace, replay->requests, design.dram, design.seed),
        replay->outstanding);
    return {{"bandwidth_gbs", result.bandwidth_gbs},
            {"read_latency_ns", result.read_latency_ns ? Json(*result.read_latency_ns) : Json()}};
  }
  Json report = run(prepare(
      {.design = design, .steps = experiment.steps, .timing_only = !design.sparse.skip_zeros}));
  require_bit_exact(report);
  return report;
}

/// The distinct experiments of some points, and then their reports.
class ExperimentSet {
 public:
  void add(const Experiment& experiment, const std::string& where) {
    const auto [found, added] = by_identity_.emplace(identity(experiment), distinct_.size());
    if (added) {
      distinct_.emplace_back(&experiment, where);
    }
    by_address_[&experiment] = found->second;
  }

  void perform(std::size_t parallel, const std::function<void(double)>& on_progress) {
    reports_.resize(distinct_.size());
    double done = 0;
    run_jobs(
        distinct_.size(), parallel,
        [&](std::size_t index) {
          const auto& [experiment, where] = distinct_[index];
          return json_text(
              at_place(where, [&wanted = *experiment] { return perform_experiment(wanted); }));
        },
        [&](std::size_t index, const JobResult& result) {
          reports_[index] = Json::parse(result.value());
          on_progress(++done / static_cast<double>(distinct_.size()));
        });
  }

  [[nodiscard]] const Json& report(const Experiment& experiment) const {
    return reports_[by_address_.at(&experiment)];
  }
  [[nodiscard]] std::size_t size() const { return distinct_.size(); }

 private:
  static std::string identity(const Experiment& experiment) {
    const Experiment::Replay replay = experiment.replay.value_or(Experiment::Replay());
    return fmt::format("{} {} {} {} {}", experiment.steps.value_or(0),
                       static_cast<int>(replay.trace), replay.requests, replay.outstanding,
                       design_yaml(experiment.design));
  }

  std::map<std::string, std::size_t> by_identity_;
  std::map<const Experiment*, std::size_t> by_address_;
  std::vector<std::pair<const Experiment*, std::string>> distinct_;
  std::vector<Json> reports_;
};

double report_figure(const Json& report, const std::string& path) {
  try {
    return report.at(Json::json_pointer("/" + join(split(path, '.'), "/"))).get<double>();
  } catch (const Json::exception&) {
    refuse("the report has no number at '{}'", path);
  }
}

double simulated_value(const PublishedPoint& point, const ExperimentSet& experiments) {
  const auto measure = [&](const Experiment& experiment) {
    const Json& report = experiments.report(experiment);
    double sum = 0;
    for (const std::string& figure : point.figures) {
      sum += report_figure(report, figure);
    }
    return point.over.empty() ? sum : sum / report_figure(report, point.over);
  };
  const double own = measure(point.experiment);
  const double value = point.scale * (point.baseline ? measure(*point.baseline) / own : own);
  if (!std::isfinite(value)) {
    refuse("the figure is divided by zero");
  }
  return value;
}

double percent_off(const PointOutcome& outcome) {
  return 100 * (outcome.simulated - outcome.published) / outcome.published;
}

PointOutcome judge_point(const PublishedPoint& point, bool in_points,
                         const ExperimentSet& experiments) {
  constexpr double rounding = 1e-9;  // of a scale such as 0.001, which binary cannot hold
  PointOutcome outcome{.point = &point, .published = point.values.front()};
  if (!point.unchecked.empty()) {
    return outcome;
  }
  outcome.simulated = at_place(point.where, [&] { return simulated_value(point, experiments); });
  outcome.published = std::ranges::min(
      point.values, {}, [&](double value) { return std::abs(value - outcome.simulated); });
  outcome.error = in_points ? outcome.simulated - outcome.published : percent_off(outcome);
  const double size = std::abs(outcome.error) - rounding;
  outcome.verdict = size <= point.tolerance    ? Verdict::ok
                    : size <= point.miss_up_to ? Verdict::known_miss
                                               : Verdict::miss;
  return outcome;
}

GroupOutcome judge_group(const PublishedGroup& group, const ExperimentSet& experiments) {
  GroupOutcome outcome;
  outcome.group = &group;
  double sum = 0;
  double checked = 0;
  for (const PublishedPoint& point : group.points) {
    sum += std::abs(
        outcome.points.emplace_back(judge_point(point, group.in_points, experiments)).error);
    checked += point.unchecked.empty() ? 1 : 0;
  }
  if (checked > 0) {
    outcome.mean_error = sum / checked;
    outcome.average_ok = sum / checked <= group.average_tolerance.value_or(INFINITY);
  }
  return outcome;
}

Json point_outcome_json(const PublishedGroup& group, const PointOutcome& outcome) {
  const PublishedPoint& point = *outcome.point;
  const auto or_null = [](const std::string& text) { return text.empty() ? Json() : Json(text); };
  const std::string setting =
      group.varied_key.empty() ? "" : fmt::format(", {}={}", group.varied_key, point.setting);
  Json json = {{"source", group.source},      {"name", group.name + ": " + point.name + setting},
               {"group", group.name},         {"unit", point.unit},
               {"mark", or_null(point.mark)}, {"published", outcome.published}};
  if (outcome.verdict == Verdict::unchecked) {
    json["reason"] = point.unchecked;
    return json;
  }
  json.update({{"simulated", outcome.simulated},
               {"error_percent", percent_off(outcome)},
               {"error", outcome.error},
               {"tolerance", point.tolerance},
               {"fitted", point.fitted},
               {"ok", outcome.verdict == Verdict::ok},
               {"cause", outcome.verdict == Verdict::known_miss ? Json(point.cause) : Json()}});
  return json;
}

}  // namespace

std::size_t Validation::count(Verdict verdict) const {
  std::size_t total = 0;
  for (const GroupOutcome& group : groups) {
    total +=
        static_cast<std::size_t>(std::ranges::count(group.points, verdict, &PointOutcome::verdict));
  }
  return total;
}

std::size_t Validation::missed_averages() const {
  return static_cast<std::size_t>(std::ranges::count(groups, false, &GroupOutcome::average_ok));
}

Validation validate(const std::vector<PublishedGroup>& groups, std::size_t parallel,
                    const std::function<void(double)>& on_progress) {
  ExperimentSet experiments;
  for (const PublishedGroup& group : groups) {
    for (const PublishedPoint& point : group.points) {
      if (point.unchecked.empty()) {
        experiments.add(point.experiment, point.where);
      }
      if (point.baseline) {
        experiments.add(*point.baseline, point.where);
      }
    }
  }
  experiments.perform(parallel, on_progress);
  Validation validation{{}, experiments.size()};
  for (const PublishedGroup& group : groups) {
    validation.groups.push_back(judge_group(group, experiments));
  }
  return validation;
}

Json validation_json(const Validation& validation) {
  const auto or_null = [](std::optional<double> value) { return value ? Json(*value) : Json(); };
  Json json = {{"schema_version", 1},     {"passed", validation.passed()},
               {"runs", validation.runs}, {"groups", Json::array()},
               {"points", Json::array()}, {"unchecked", Json::array()}};
  for (const GroupOutcome& outcome : validation.groups) {
    const PublishedGroup& group = *outcome.group;
    json["groups"].push_back({{"source", group.source},
                              {"citation", group.citation},
                              {"name", group.name},
                              {"error_unit", group.in_points ? "points" : "percent"},
                              {"mean_error", or_null(outcome.mean_error)},
                              {"average_tolerance", or_null(group.average_tolerance)},
                              {"average_ok", outcome.average_ok}});
    for (const PointOutcome& point : outcome.points) {
      json[point.verdict == Verdict::unchecked ? "unchecked" : "points"].push_back(
          point_outcome_json(group, point));
    }
  }
  return json;
}

}  // namespace esesim
