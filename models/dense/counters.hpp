#pragma once

#include <algorithm>
#include <array>
#include <string_view>
#include <vector>

#include "common/intervals.hpp"

namespace esesim::dense {

/// What an engine does in a cycle.
enum EngineState : std::uint8_t {
  idle,         ///< it has no order
  wait_input,   ///< for the loader
  start,        ///< of a tile or a sweep
  busy,         ///< multiplying, or moving pixels through its line FIFOs
  wait_output,  ///< for the post unit
};
inline constexpr std::array<std::string_view, 5> engine_state_names = {
    "idle", "wait_input", "start", "busy", "wait_output"};

struct PassCounters {
  Cycle cycles = 0;  ///< from the host's command to the last write, without a pipeline
  std::array<Cycle, engine_state_names.size()> engine = {};  ///< but for `idle`
  std::uint64_t macs = 0;
  std::uint64_t unused = 0;     ///< multiplier-cycles of a busy engine that the layer did not fill
  std::uint64_t line_fill = 0;  ///< those in which a convolver's window was on no output
  std::uint64_t sweeps = 0;
  Cycle load_cycles = 0;
  Cycle post_cycles = 0;
  Cycle back_pressure = 0;       ///< the post unit had a tile, but the row buffer had no room
  std::uint64_t read_bytes = 0;  ///< off chip
  std::uint64_t written_bytes = 0;
  Intervals image_ends;  ///< between the cycles in which the engine finished each image

  /// The cycles in which the engine waited for nothing.
  [[nodiscard]] Cycle working_cycles() const { return engine[busy] + engine[start]; }
  /// Those of the busiest of the loader, the engine and the post unit, which work side by side.
  [[nodiscard]] Cycle own_cycles() const {
    return std::max({working_cycles(), load_cycles, post_cycles});
  }
};

/// Since reset.
struct Counters {
  std::vector<PassCounters> passes;
  std::vector<Cycle> idle;        ///< of each stage's engine
  std::vector<Cycle> image_ends;  ///< of the last run
  Cycle initial = 0;              ///< fetching the program
  std::uint64_t saturations = 0;
};

}  // namespace esesim::dense
