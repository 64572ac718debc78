#pragma once

#include <string>

#include "report/html/count_history.hpp"
#include "run/result.hpp"

namespace esesim {

/// What a timeline needs beyond the report.
struct RunHistory {
  struct LayerStart {
    Cycle cycle = 0;
    std::string name;
  };

  /// Words read and words written for each of `ports`, then busy cycles for each of `engines`.
  CountHistory counts;
  std::size_t ports = 0;          ///< more than two are summed into one
  std::size_t engines = 0;        ///< units that have a probe of their busy cycles
  std::deque<LayerStart> layers;  ///< the latest, if a unit has a probe of the layer at work
};

/// Reads any engine's running counts once in every `CountHistory::interval` cycles. Sampling a
/// state instead would show stalls that are not there, when the work has a period of its own.
std::unique_ptr<Observer> record_history(Board& board, RunHistory& history);

/// One offline page for a run of any engine. `report` is the JSON of `result`, as it is to be
/// shown.
std::string run_html(const Result& result, const Json& report, const RunHistory& history);

}  // namespace esesim
