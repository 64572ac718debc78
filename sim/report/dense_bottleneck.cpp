#include "report/dense_bottleneck.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "report/dense_remedies.hpp"
#include "report/text_lines.hpp"
#include "support/json.hpp"

namespace esesim {
namespace {

/// Each of `time_percent`'s shares as a cause, with the largest first.
std::vector<Cause> engine_causes(const Json& shares, const DenseRemedies& remedies, bool ideal) {
  struct Share {
    const char* name;
    const char* words;
    Remedy remedy;
    const char* otherwise;
  };
  const Remedy wider = remedies.wider_engine();
  std::array<Share, 7> all = {{
      {"mac", "the multipliers", wider, "smaller layers would"},
      {"unused", "multipliers that the layers do not fill", wider,
       "layers with more maps would fill them"},
      {"line_fill", "pixels that complete no window", wider, "larger maps would spread them"},
      {"start", "starting tiles", remedies.quicker_tiles(), "larger maps would spread it"},
      {"wait_input", ideal ? "handing tiles to the engine" : "waiting for inputs and weights",
       remedies.quicker_loads(), "more work in each tile would"},
      {"wait_output",
       ideal ? "waiting for the post unit" : "waiting for the post unit and its writes",
       remedies.quicker_stores(), "more work in each tile would"},
      {"idle", "the host's commands and the program", remedies.quicker_start(),
       "larger layers would spread them"},
  }};
  const auto size = [&](const Share& share) { return shares[share.name].get<double>(); };
  std::ranges::stable_sort(all, std::greater(), size);
  std::vector<Cause> causes;
  causes.reserve(all.size());
  for (const Share& share : all) {
    causes.push_back(
        {share.words, fmt::format("{:.0f}%", size(share)), share.remedy, share.otherwise});
  }
  return causes;
}

/// The slowest engine, loader and post unit of a pipeline, with the slowest of all first.
std::vector<Cause> pipeline_causes(const Json& layers, const DenseRemedies& remedies,
                                   const DenseResult& result) {
  std::vector<std::pair<Cycle, Cause>> units;
  const auto add = [&](const char* unit, const auto& cycles_of, Remedy remedy,
                       const char* otherwise) {
    const auto slowest = std::ranges::max_element(result.passes, {}, cycles_of);
    const std::string layer = layers[slowest - result.passes.begin()]["name"];
    const Cycle cycles = cycles_of(*slowest);
    units.push_back({cycles,
                     {fmt::format("the {} of {}", unit, layer),
                      plural(Json(cycles / result.images()), "cycle") + " an image",
                      std::move(remedy), otherwise}});
  };
  using Counts = const PassCounts&;
  Remedy engine = remedies.wider_engine();
  engine.keep_better(remedies.quicker_tiles());
  add(
      "engine", [](Counts counts) { return counts.working_cycles(); }, engine,
      "smaller maps would");
  add(
      "loader", [](Counts counts) { return counts.load_cycles; }, remedies.quicker_loads(),
      "fewer inputs would");
  add(
      "post unit", [](Counts counts) { return counts.post_cycles; }, remedies.quicker_stores(),
      "fewer outputs would");
  std::ranges::stable_sort(units, std::greater(), &std::pair<Cycle, Cause>::first);
  units.front().second.words += " sets the pace";

  std::vector<Cause> causes;
  causes.reserve(units.size() + 1);
  for (auto& unit : units) {
    causes.push_back(std::move(unit.second));
  }
  causes.push_back({"the host's command and the program", "once a run", remedies.quicker_start(),
                    "more images would spread them"});
  return causes;
}

}  // namespace

void add_dense_bottleneck(Json& report, const Design& design, const Graph& cnn,
                          const dense::Plan& plan, const DenseResult& result) {
  const DenseRemedies remedies(design, cnn, plan, result);
  add_bottleneck(report,
                 design.dense.pipelined()
                     ? pipeline_causes(report["layers"], remedies, result)
                     : engine_causes(report["time_percent"], remedies, plan.setup.ideal_memory),
                 static_cast<double>(result.board.cycles));
}

}  // namespace esesim
