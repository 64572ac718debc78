#pragma once

#include <array>

#include "study/sweep/sweep.hpp"

namespace esesim {

/// The one figure of a sweep that is not a key of the report: 1e6 over `rate.steps_per_s`.
inline constexpr const char* stream_time_figure = "us_per_stream";
inline constexpr const char* step_time_figure = "latency_us.per_step";
inline constexpr const char* error_figure = "check.error_percent";

/// The figures whose mean and spread over seeds a sweep writes down.
inline constexpr std::array repeated_figures = {
    step_time_figure,      stream_time_figure,     "cycles.per_step", "gops.useful",
    "utilisation.percent", "cost.total_energy_uj", error_figure};

/// A figure over several seeds.
struct Spread {
  double mean = 0;
  double deviation = 0;  ///< the sample's standard deviation; 0 for one seed
  double least = 0;
  double greatest = 0;
};

/// What a sweep ranks: one design on one workload. It is a single point or, where `seed` is
/// varied, all the points that ran and differ only in their seed.
struct Candidate {
  std::vector<std::size_t> points;
  std::vector<const Json*> reports;  ///< of `points`
  std::vector<std::string> values;   ///< of each axis; empty for the seed
  std::string label;                 ///< "pes=8 fifo_depth=4", without the seed
  bool best = false;
  std::optional<bool> on_front;  ///< empty if time is all that it could be judged by

  /// The first seed's, for what no seed changes.
  [[nodiscard]] const Json& field(std::string_view name) const;
  /// Empty if the reports have no such number.
  [[nodiscard]] std::optional<Spread> spread(std::string_view figure) const;
  /// The figure must exist.
  [[nodiscard]] double mean(std::string_view figure) const { return spread(figure).value().mean; }
  /// The mean as a table shows it, or the field if it is no number.
  [[nodiscard]] std::string text(std::string_view figure) const;
  /// Whether a flag of the report is false for any seed.
  [[nodiscard]] bool fails(std::string_view flag) const;
  [[nodiscard]] bool is_trained() const;
  [[nodiscard]] bool loses_answers() const { return fails("check.keeps_answers"); }
};

/// In the order of their first points. They refer to the reports in `points`.
std::vector<Candidate> gather_candidates(const SweepGrid& grid,
                                         const std::vector<SweepPoint>& points);

}  // namespace esesim
