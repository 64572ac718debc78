#pragma once

#include <string>

#include "config/design.hpp"
#include "dense/counters.hpp"
#include "support/json_fwd.hpp"

namespace esesim {

/// One of a stage's three units, and the cycles for which it was occupied.
struct Occupancy {
  Cycle cycles = 0;
  const char* unit = "";
  const char* keys = "";  ///< that would speed it up
};

Occupancy slowest_unit(const dense::PassCounters& counts);

// These take a report with `time_percent` and `layers`.
std::string engine_bottleneck(const Design& design, const Json& report);
std::string pipeline_bottleneck(const Json& report, const dense::Counters& counters);

}  // namespace esesim
