#include "report/dense_bottleneck.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "support/json.hpp"
#include "support/text.hpp"

namespace esesim {

Occupancy slowest_unit(const dense::PassCounters& counts) {
  return std::ranges::max({Occupancy{counts.engine[dense::busy] + counts.engine[dense::start],
                                     "engine", "pipeline.stages"},
                           {counts.load_cycles, "loader", "ports.mbs, on_chip.weights"},
                           {counts.post_cycles, "post unit", "post.lanes, ports.write"}},
                          {}, &Occupancy::cycles);
}

std::string engine_bottleneck(const Design& design, const Json& report) {
  struct Share {
    const char* name;
    const char* words;
    const char* keys;
  };
  const bool ideal = design.memory_model == MemoryModel::ideal;
  const bool tiled = design.engine == EngineKind::tiled;
  std::array<Share, 7> shares = {{
      {"mac", "the multipliers", "tm, tn"},
      {"unused", "multipliers that the layers do not fill",
       tiled ? "other tm and tn, pixels.columns" : "other tm and tn, convolver.kernel"},
      {"line_fill", "pixels that complete no window", "tile.output_words, convolver.line_words"},
      {"start", "starting tiles", "tile.start_cycles, tile.output_words"},
      {"wait_input", "waiting for inputs and weights",
       ideal ? "tile.output_words" : "ports.mbs, memory.bus_bits, on_chip.weights"},
      {"wait_output", "waiting for the post unit and its writes",
       ideal ? "post.lanes" : "post.lanes, ports.write, on_chip.map_kib"},
      {"idle", "the host's commands and the program", "host.command_us"},
  }};
  const auto size = [&](const Share& share) {
    return report["time_percent"][share.name].get<double>();
  };
  std::ranges::stable_sort(shares, std::greater(), size);
  const auto describe = [&](const Share& share) {
    return fmt::format("{} ({:.0f}%; try {})", share.words, size(share), share.keys);
  };
  return fmt::format("{}, then {}", describe(shares[0]), describe(shares[1]));
}

std::string pipeline_bottleneck(const Json& report, const dense::Counters& counters) {
  const auto slowest = std::ranges::max_element(
      counters.passes, {},
      [](const dense::PassCounters& pass) { return slowest_unit(pass).cycles; });
  const Occupancy occupancy = slowest_unit(*slowest);
  return fmt::format("the {} of {} sets the pace ({} cycles an image; try {})", occupancy.unit,
                     report["layers"][slowest - counters.passes.begin()]["name"].get<std::string>(),
                     with_commas(occupancy.cycles / counters.image_ends.size()), occupancy.keys);
}

}  // namespace esesim
