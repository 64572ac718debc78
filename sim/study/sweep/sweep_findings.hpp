#pragma once

#include "study/sweep/candidate.hpp"

namespace esesim {

/// What a sweep shows. Each workload is judged by itself.
struct SweepFindings {
  struct Note {
    std::string label;
    std::string sentence;
  };

  /// Candidates that can be weighed against each other: they run one workload, and have the same
  /// kinds of cost.
  struct Front {
    std::vector<std::string> figures;  ///< time first; less is better in each
    std::vector<std::size_t> candidates;
  };

  /// Whether points are ranked by the time for each stream, as a step's latency would mislead.
  bool per_stream = false;
  std::vector<Candidate> candidates;
  std::vector<std::size_t> ranking;  ///< of `candidates`, fastest first
  std::vector<Front> fronts;
  std::vector<Note> notes;

  [[nodiscard]] const char* time_figure() const {
    return per_stream ? stream_time_figure : step_time_figure;
  }
};

/// The findings refer to the reports in `points`.
SweepFindings find_in_sweep(const SweepGrid& grid, const std::vector<SweepPoint>& points);

}  // namespace esesim
