#pragma once

#include <span>

#include "study/validate/validate.hpp"

namespace esesim {

/// A table for each group, with the cause of each known miss, and a summary.
std::string validation_text(const Validation& validation);

/// For a group that varies a key: a panel for each series, published against simulated.
std::string validation_svg(const GroupOutcome& outcome);

using Series = std::span<const PointOutcome>;

/// The runs of a group's points that come from one entry of its file.
inline std::vector<Series> series_of(const GroupOutcome& outcome) {
  std::vector<Series> all;
  for (Series rest = outcome.points; !rest.empty(); rest = rest.subspan(all.back().size())) {
    const PublishedPoint& first = *rest.front().point;
    std::size_t count = 1;
    while (count < rest.size() && rest[count].point->name == first.name &&
           rest[count].point->setting != first.setting) {
      ++count;
    }
    all.push_back(rest.first(count));
  }
  return all;
}

}  // namespace esesim
