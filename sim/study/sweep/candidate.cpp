#include "study/sweep/candidate.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "report/report_fields.hpp"
#include "report/text_lines.hpp"
#include "support/text.hpp"

namespace esesim {

const Json& Candidate::field(std::string_view name) const {
  return report_field(*reports.front(), name);
}

std::optional<Spread> Candidate::spread(std::string_view figure) const {
  std::vector<double> samples;
  for (const Json* report : reports) {
    if (figure == stream_time_figure) {
      samples.push_back(stream_step_us(*report));
    } else if (const Json& value = report_field(*report, figure); value.is_number()) {
      samples.push_back(value.get<double>());
    }
  }
  if (samples.empty()) {
    return std::nullopt;
  }
  const auto [least, greatest] = std::ranges::minmax(samples);
  if (least == greatest) {  // a sum would round, and break ties
    return Spread{least, 0, least, greatest};
  }
  const auto count = static_cast<double>(samples.size());
  const double average = std::accumulate(samples.begin(), samples.end(), 0.0) / count;
  double squares = 0;
  for (const double sample : samples) {
    squares += (sample - average) * (sample - average);
  }
  return Spread{average, std::sqrt(squares / (count - 1)), least, greatest};
}

std::string Candidate::text(std::string_view figure) const {
  if (const std::optional<Spread> found = spread(figure)) {
    const bool counted = field(figure).is_number_unsigned() || figure.starts_with("cycles.");
    return counted ? count_text(found->mean) : figure_text(found->mean);
  }
  return fails(figure) ? "no" : field_text(*reports.front(), figure);
}

bool Candidate::fails(std::string_view flag) const {
  return std::ranges::any_of(
      reports, [&](const Json* report) { return report_field(*report, flag) == false; });
}

bool Candidate::is_trained() const { return field("workload.synthetic_weights") == false; }

std::vector<Candidate> gather_candidates(const SweepGrid& grid,
                                         const std::vector<SweepPoint>& points) {
  std::vector<Candidate> candidates;
  std::map<std::vector<std::string>, std::size_t> by_values;
  for (std::size_t point = 0; point < points.size(); ++point) {
    if (!points[point].ok()) {
      continue;
    }
    std::vector<std::string> values = grid.values(point);
    std::vector<std::string> settings;
    for (std::size_t axis = 0; axis < values.size(); ++axis) {
      if (const std::string& key = grid.axes()[axis].key; key == "seed") {
        values[axis].clear();
      } else {
        settings.push_back(key + "=" + values[axis]);
      }
    }
    const auto [entry, added] = by_values.try_emplace(values, candidates.size());
    if (added) {
      candidates.emplace_back().values = std::move(values);
      candidates.back().label = join(settings, " ");
    }
    candidates[entry->second].points.push_back(point);
    candidates[entry->second].reports.push_back(&points[point].report);
  }
  return candidates;
}

}  // namespace esesim
