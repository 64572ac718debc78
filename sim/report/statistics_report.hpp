#pragma once

#include "common/statistics.hpp"
#include "support/json.hpp"

namespace esesim {

/// Writes each reported statistic, "group.field", to `report[group][field]`. A group or field that
/// the report already has keeps its place.
inline void add_statistics(Json& report, const Statistics& statistics) {
  for (const Statistic& statistic : statistics.all()) {
    if (statistic.reported()) {
      const std::size_t dot = statistic.name.find('.');
      report[statistic.name.substr(0, dot)][statistic.name.substr(dot + 1)] = statistic.total();
    }
  }
}

}  // namespace esesim
