#pragma once

#include <optional>
#include <string>
#include <vector>

#include "config/design.hpp"
#include "config/source.hpp"
#include "study/dram/dram_replay.hpp"

/// Published figures, as configs/published holds them. docs/validation.md gives the format.
namespace esesim {

inline constexpr SourceKind published_sources{"source", "configs/published"};

/// One simulation: a design on its workload, or its DRAM memory on a trace.
struct Experiment {
  struct Replay {
    SyntheticTrace trace = SyntheticTrace::sequential;
    std::uint64_t requests = 0;
    std::size_t outstanding = saturated;
  };
  Design design;
  std::optional<std::size_t> steps;
  std::optional<Replay> replay;
};

struct PublishedPoint {
  std::string where;  ///< "file:line"
  std::string name;
  std::string setting;         ///< the value of the group's varied key, if it has one
  std::vector<double> values;  ///< several if sources differ; the nearest counts
  std::string unit;
  std::string mark;  ///< how the value was come by, if not read in the source
  bool fitted = false;
  std::string unchecked;  ///< why it cannot be simulated; then nothing below applies

  Experiment experiment;
  std::optional<Experiment> baseline;  ///< makes the result its figure over the experiment's
  std::vector<std::string> figures;    ///< dotted paths into the report, to be added up
  std::string over;                    ///< another, to divide by
  double scale = 1;

  double tolerance = 0;
  std::string cause;  ///< of a miss, if one is known
  double miss_up_to = 0;
};

struct PublishedGroup {
  std::string source;
  std::string citation;
  std::string name;
  std::string plot;        ///< the stem of its picture's file, if it has one
  std::string varied_key;  ///< if any, points of one name form a series
  bool in_points = false;  ///< errors are differences, not percentages
  std::optional<double> average_tolerance;
  std::vector<PublishedPoint> points;
};

/// `source` is a preset's name or a file.
std::vector<PublishedGroup> read_published(const std::string& source);

}  // namespace esesim
