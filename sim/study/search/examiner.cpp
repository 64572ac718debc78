#include "study/search/examiner.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "report/cost_report.hpp"
#include "run/staged_run.hpp"
#include "study/sweep/sweep_result.hpp"
#include "support/error.hpp"

namespace esesim {
namespace {

/// An input with more steps than this, over all streams, is long enough for trials to pay.
constexpr std::size_t max_short_input = 128;
constexpr std::size_t trial_steps = 8;

/// Whether a figure is the same for a short run as for a long one, or is known without either.
bool trial_gives(const std::string& key) {
  constexpr std::array starts = {figures::step_time, figures::stream_time,
                                 "cycles.per_step",  "rate.steps_per_s",
                                 "check.",           "cost."};
  return std::ranges::any_of(starts, [&](const char* start) { return key.starts_with(start); }) &&
         !key.ends_with("_uj") && !key.ends_with("_mw") && key != "check.bit_exact";
}

bool is_of_values(const std::string& key) { return key.starts_with("check."); }

/// A candidate for a report, which may hold no more than `cost` or `check`.
Candidate lone_candidate(const Json& report) {
  Candidate candidate{.reports = {&report}, .values = {}, .label = {}, .summary = {}};
  if (report.contains("rate")) {
    candidate.summary = summarise_run(report);
  }
  candidate.summary.keeps_answers = report_field(report, "check.keeps_answers") != false;
  if (report_field(report, "cost.fits") == false) {
    candidate.summary.fits = false;
    candidate.summary.runs_out = field_text(report, "cost.runs_out");
  }
  return candidate;
}

double size_on_device(const Candidate& candidate) {
  double size = candidate.mean(figures::area);
  for (const ResourceName& name : resource_names) {
    if (const double has = candidate.mean(fmt::format("cost.device_{}", name.key)); has > 0) {
      size += candidate.mean(fmt::format("cost.{}", name.key)) / has;
    }
  }
  return size;
}

bool was_pruned(const SweepPoint& values) {
  return report_field(values.report, "check.mean_error") !=
         report_field(values.report, "check.mean_error_unpruned");
}

}  // namespace

bool Appraisal::beats(const Appraisal& other) const {
  const double own = shortfall(misses);
  const double others = shortfall(other.misses);
  return std::tie(stage, own, measures) < std::tie(other.stage, others, other.measures);
}

JobOutline JobOutline::of(const RunRequest& request) {
  for (const auto& file : {request.input, request.calibration, request.labels}) {
    if (file) {
      require_rereadable(*file);
    }
  }
  const Job job = prepare(request);
  return {!job.workload.network.has_synthetic_weights(), job.request.input.has_value(),
          job.stimulus.streams, job.stimulus.steps};
}

Examiner::Examiner(const Space& space, const Goal& goal, const JobOutline& outline,
                   PointRunner& runner)
    : space_(space),
      goal_(goal),
      outline_(outline),
      runner_(runner),
      screens_values_(!space.grid().base().timing_only &&
                      (outline.trained || std::ranges::any_of(goal.keys(), is_of_values))),
      uses_trials_(outline.has_input && outline.streams * outline.steps > max_short_input &&
                   std::ranges::all_of(goal.keys(), trial_gives) && !space.grid().mixes_designs()),
      keys_checked_(space.grid().mixes_designs()) {}

void Examiner::screen(const Places& places) {
  Places fresh;
  for (const GridPlace& place : places) {
    if (appraisals_.try_emplace(place).second) {
      fresh.push_back(place);
    }
  }
  price(fresh);
  std::erase_if(fresh, [&](const GridPlace& one) {
    return appraisal(one).stage != Appraisal::Stage::screened;
  });
  if (screens_values_) {
    compute_values(fresh);
  }
}

/// To pass over a point that only the disk kept from running would give a worse one as the best.
std::vector<SweepPoint> Examiner::run_points(const std::string& activity, std::size_t count,
                                             const std::function<PointRun(std::size_t)>& wanted) {
  std::vector<SweepPoint> runs = runner_.run(activity, count, wanted);
  if (const auto stopped = std::ranges::find_if(runs, &SweepPoint::no_room);
      stopped != runs.end()) {
    refuse("{}", stopped->status);
  }
  return runs;
}

void Examiner::price(const Places& places) {
  const auto cost_of = [&](std::size_t index) {
    const Job job = runner_.take_job(space_.grid().run_at(places[index]).request);
    const Design& design = job.request.design;
    const Cost cost = job.stages ? price_stages(job) : engine_of(design).price(job);
    return Json{{"cost", cost_json(cost, design.device)}};
  };
  const auto judge = [&](std::size_t index, const RunOutcome& outcome) {
    Appraisal& found = appraisals_.at(places[index]);
    if (outcome.refused()) {
      found.failure = outcome.text;
      return;
    }
    // A fault is left for the simulation to show.
    const Candidate candidate = lone_candidate(outcome.report);
    found.misses = goal_.misses(candidate, true);
    found.stage = found.misses.empty() ? Appraisal::Stage::screened : Appraisal::Stage::too_large;
    found.size = size_on_device(candidate);
    if (const double loss = goal_.loss(candidate); std::isfinite(loss)) {
      found.priced_loss = loss;
    }
  };
  run_all("pricing", places.size(), runner_.local_jobs(), cost_of, judge);
}

GridPlace Examiner::numeric_setting(GridPlace place, bool pruned) const {
  for (std::size_t index = 0; index < place.size(); ++index) {
    const Axis& axis = space_.grid().axes()[index];
    const bool counts = axis.shapes_values || axis.key == "design" || axis.key == "engine" ||
                        axis.key == "bias_column" ||
                        (!outline_.has_input && (axis.key == "channels" || axis.key == "images")) ||
                        (pruned && (axis.key == "pes" || axis.key.starts_with("weights.")));
    place[index] = counts ? place[index] : SIZE_MAX;
  }
  return place;
}

const SweepPoint* Examiner::values_of(const GridPlace& place) const {
  auto found = values_.find(numeric_setting(place, false));
  if (found != values_.end() && (was_pruned(found->second) || !outline_.trained)) {
    found = values_.find(numeric_setting(place, true));
  }
  return found == values_.end() ? nullptr : &found->second;
}

void Examiner::compute_values(const Places& places) {
  // Only the first run of a setting shows whether it prunes, and so depends on the number of PEs.
  for (const bool pruned : {false, true}) {
    std::set<GridPlace> settings;
    Places needed;
    for (const GridPlace& place : places) {
      if (values_of(place) == nullptr && settings.insert(numeric_setting(place, pruned)).second) {
        needed.push_back(place);
      }
    }
    const auto runs = run_points("computing values", needed.size(), [&](std::size_t index) {
      PointRun run = space_.grid().run_at(needed[index]);
      run.request.values_only = true;
      return run;
    });
    value_runs_ += runs.size();
    for (std::size_t index = 0; index < runs.size(); ++index) {
      SweepPoint kept{
          runs[index].status, {{"check", report_field(runs[index].report, "check")}}, {}};
      values_.try_emplace(numeric_setting(needed[index], false), kept);
      values_.try_emplace(numeric_setting(needed[index], true), std::move(kept));
    }
  }
  for (const GridPlace& place : places) {
    Appraisal& found = appraisals_.at(place);
    if (const SweepPoint& values = *values_of(place); values.status != "ok") {
      found = {Appraisal::Stage::failed, values.status};
    } else {
      found.misses = goal_.misses(lone_candidate(values.report), true);
      found.stage =
          found.misses.empty() ? Appraisal::Stage::screened : Appraisal::Stage::inaccurate;
    }
  }
}

void Examiner::examine(const Places& places, std::size_t limit) {
  screen(places);
  std::set<GridPlace> chosen;
  Places tried;
  Places whole;
  for (const GridPlace& place : places) {
    if (appraisal(place).stage == Appraisal::Stage::screened && timed_ + chosen.size() < limit &&
        chosen.insert(place).second) {
      const Design design = space_.grid().run_at(place).request.design;
      const bool has_trial = uses_trials_ && !engine_of(design).timing_needs_values(design);
      (has_trial ? tried : whole).push_back(place);
    }
  }
  run_trials(tried);
  simulate_in_full(whole);
}

void Examiner::run_trials(const Places& places) {
  std::vector<SweepPoint> runs = run_points("trying", places.size(), [&](std::size_t index) {
    PointRun run = space_.grid().run_at(places[index]);
    run.request = {.design = run.request.design,
                   .input = run.request.input,
                   .steps = std::min(outline_.steps, trial_steps),
                   .timing_only = true,
                   .synthetic_input = true};
    return run;
  });
  for (std::size_t index = 0; index < runs.size(); ++index) {
    if (Json& report = runs[index].report; runs[index].ok()) {
      // A trial fills the hardware once. The user's streams may leave part of a round empty.
      const double rounds = std::ceil(as_double(outline_.streams) /
                                      report.at("workload").at("streams").get<double>());
      const double step_us = report_field(report, figures::step_time);
      report["rate"]["steps_per_s"] = as_double(outline_.streams) / rounds / step_us * 1e6;
      if (screens_values_) {
        report.update(values_of(places[index])->report);
      }
    }
    appraisals_.at(places[index]) = appraisal_of_run(runs[index], appraisal(places[index]));
  }
  timed_ += runs.size();
  check_keys(runs);
}

void Examiner::simulate_in_full(const Places& places) {
  std::vector<SweepPoint> runs = run_points("simulating", places.size(), [&](std::size_t index) {
    return space_.grid().run_at(places[index]);
  });
  check_keys(runs);
  for (std::size_t index = 0; index < runs.size(); ++index) {
    Appraisal& known = appraisals_.at(places[index]);
    Appraisal found = appraisal_of_run(runs[index], known);
    if (known.stage == Appraisal::Stage::timed) {
      found.measures = known.measures;
    } else {
      ++timed_;
    }
    known = std::move(found);
    full_runs_[places[index]] = std::move(runs[index]);
  }
}

Appraisal Examiner::full_appraisal(const GridPlace& place) const {
  return appraisal_of_run(full_runs_.at(place), {});
}

Appraisal Examiner::appraisal_of_run(const SweepPoint& run, Appraisal appraisal) const {
  if (!run.ok()) {
    return {Appraisal::Stage::failed, run.status};
  }
  const Candidate candidate = lone_candidate(run.report);
  appraisal.stage = Appraisal::Stage::timed;
  appraisal.misses = goal_.misses(candidate);
  appraisal.measures = goal_measures(goal_, candidate);
  appraisal.step_us = candidate.mean(figures::step_time);
  appraisal.inaccuracy = outline_.trained ? appraisal.measures.back() : 0;
  appraisal.size = size_on_device(candidate);
  return appraisal;
}

/// A mistyped key should not cost a whole search. Where designs differ, only the end can tell.
void Examiner::check_keys(const std::vector<SweepPoint>& runs) {
  const auto first = std::ranges::find_if(runs, &SweepPoint::ok);
  if (!keys_checked_ && first != runs.end()) {
    keys_checked_ = true;
    goal_.require_known_keys({lone_candidate(first->report)});
  }
}

void Examiner::show_progress(std::size_t expected) {
  progress_.show(std::min(1.0, as_double(timed_) / as_double(expected)),
                 fmt::format("({} priced, {} simulated)", appraisals_.size(), timed_));
}

}  // namespace esesim
