#pragma once

#include <map>

#include "study/search/space.hpp"
#include "study/sweep/goal.hpp"
#include "support/progress.hpp"

namespace esesim {

/// What a search knows of a point.
struct Appraisal {
  /// How far the point got, from best to worst.
  enum class Stage : std::uint8_t {
    timed,       ///< It was simulated, in full or in a trial.
    screened,    ///< Its cost and its values are good enough, and it waits to be simulated.
    inaccurate,  ///< Its values rule it out.
    too_large,   ///< Its cost rules it out.
    failed       ///< It cannot be built or run.
  };

  Stage stage = Stage::failed;
  std::string failure = {};
  std::vector<Miss> misses = {};
  std::vector<double> measures = {};  ///< from `goal_measures`, once it is timed
  double step_us = 0;                 ///< once it is timed
  double inaccuracy = 0;              ///< its accuracy negated, or else its error
  /// The sum of its shares of an FPGA's resources, or its area once it is timed.
  double size = 0;
  std::optional<double> priced_loss = {};  ///< the objective, if the cost model gives it

  [[nodiscard]] bool eligible() const { return stage == Stage::timed && misses.empty(); }
  [[nodiscard]] bool beats(const Appraisal& other) const;
};

/// What decides how a search can save work on a job.
struct JobOutline {
  bool trained = false;
  bool has_input = false;
  std::size_t streams = 1;
  std::size_t steps = 1;

  static JobOutline of(const RunRequest& request);
};

/// Finds out about points by the cheapest means that settles them, and remembers it. First comes
/// the cost model, then the values without timing, once for each numeric setting, and last a
/// simulation. If the input is long, that is a trial: the same hardware timed on a few synthetic
/// steps.
class Examiner {
 public:
  Examiner(const Space& space, const Goal& goal, const JobOutline& outline, PointRunner& runner);

  /// Looks at the cost and the values of those points that are new.
  void screen(const Places& places);
  /// Screens the points, and times those that pass, in order, until `limit` are timed in all.
  void examine(const Places& places, std::size_t limit = SIZE_MAX);
  /// Simulates the points on the user's whole input. Their misses are then that run's. Measures
  /// from trials stay, as only those can be compared with other trials.
  void simulate_in_full(const Places& places);

  /// The point must have been screened.
  [[nodiscard]] const Appraisal& appraisal(const GridPlace& place) const {
    return appraisals_.at(place);
  }
  [[nodiscard]] const std::map<GridPlace, Appraisal>& appraisals() const { return appraisals_; }
  [[nodiscard]] const std::map<GridPlace, SweepPoint>& full_runs() const { return full_runs_; }
  /// The appraisal that a point's full run gives by itself.
  [[nodiscard]] Appraisal full_appraisal(const GridPlace& place) const;

  [[nodiscard]] bool uses_trials() const { return uses_trials_; }
  /// How many points were simulated, in a trial or in full.
  [[nodiscard]] std::size_t timed() const { return timed_; }
  [[nodiscard]] std::size_t numeric_settings() const { return value_runs_; }
  /// Shows on a terminal how far the search is, if it will time `expected` points.
  void show_progress(std::size_t expected);

 private:
  std::vector<SweepPoint> run_points(const std::string& activity, std::size_t count,
                                     const std::function<PointRun(std::size_t)>& wanted);
  void price(const Places& places);
  void compute_values(const Places& places);
  /// The part of a place that decides its values, which includes `pes` if weights are `pruned`.
  [[nodiscard]] GridPlace numeric_setting(GridPlace place, bool pruned) const;
  /// The run of the values alone that stands for a point, or null if there is none yet.
  [[nodiscard]] const SweepPoint* values_of(const GridPlace& place) const;
  void run_trials(const Places& places);
  [[nodiscard]] Appraisal appraisal_of_run(const SweepPoint& run, Appraisal appraisal) const;
  void check_keys(const std::vector<SweepPoint>& runs);

  const Space& space_;
  const Goal& goal_;
  JobOutline outline_;
  PointRunner& runner_;
  bool screens_values_;
  bool uses_trials_;
  bool keys_checked_;
  std::map<GridPlace, Appraisal> appraisals_;
  std::map<GridPlace, SweepPoint> values_;  ///< by numeric setting
  std::map<GridPlace, SweepPoint> full_runs_;
  std::size_t timed_ = 0;
  std::size_t value_runs_ = 0;
  ProgressBar progress_{"searching"};
};

}  // namespace esesim
