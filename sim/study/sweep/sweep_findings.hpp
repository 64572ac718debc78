#pragma once

#include "study/sweep/sweep.hpp"

namespace esesim {

/// What a sweep shows. Points are ranked by `stream_step_us`, each workload by itself.
struct SweepFindings {
  struct Note {
    std::string label;
    std::string sentence;
  };

  /// Whether the ranking differs from that by latency, as points run different numbers of streams.
  bool per_stream = false;
  std::vector<bool> best;
  std::vector<bool> pareto;  ///< empty if no point has a cost
  std::vector<Note> notes;
};

SweepFindings find_in_sweep(const SweepGrid& grid, const std::vector<SweepPoint>& points);

}  // namespace esesim
