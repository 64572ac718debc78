#pragma once

#include <deque>
#include <string>
#include <vector>

#include "common/types.hpp"
#include "run/result.hpp"
#include "support/json_fwd.hpp"

namespace esesim {

/// Some rising counts as a run goes on, in bounded memory: closely for the latest cycles, which
/// hold the last step, and evenly for the whole run.
class CountHistory {
 public:
  using Counts = std::vector<std::uint64_t>;
  static constexpr Cycle interval = 8;

  /// Call it for cycle 0, every `interval` cycles after, and at the end.
  void note(Cycle cycle, const Counts& counts);
  /// By how much each count rose in a cycle, between two cycles.
  [[nodiscard]] std::vector<double> rates(Cycle from, Cycle to) const;

 private:
  struct Sample {
    Cycle cycle = 0;
    Counts counts;
  };

  [[nodiscard]] double count_at(Cycle cycle, std::size_t index) const;

  std::deque<Sample> recent_;
  std::deque<Sample> whole_;
  Cycle whole_interval_ = interval;
};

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

/// One file that needs no other: the style, Chart.js, `data`, and the named scripts of report/web,
/// which draw the page, followed by an engine's script, named by its whole path. Users' text is
/// only ever in `data`, and the scripts set it as text.
std::string html_page(const Json& data, const std::vector<std::string>& scripts,
                      std::string_view engine_script = {});

}  // namespace esesim
