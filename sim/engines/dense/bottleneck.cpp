#include <fmt/core.h>

#include <algorithm>

#include "engines/dense/remedies.hpp"
#include "support/json.hpp"

namespace esesim::dense {
namespace {

/// Each share of the time is a cause.
std::vector<Cause> engine_causes(const Result& result, const Remedies& remedies) {
  const auto cause = [&](std::string_view name, const char* words, const Remedy& remedy,
                         const char* otherwise) {
    const double share =
        std::ranges::find(result.time_percent, name, &Shares::value_type::first)->second;
    return Cause{words, fmt::format("{:.0f}%", share), remedy, otherwise, share};
  };
  const bool ideal = result.design.ideal_memory;
  const Remedy wider = remedies.wider_engine();
  return {
      cause("mac", "the multipliers", wider, "smaller layers would"),
      cause("unused", "multipliers that the layers do not fill", wider,
            "layers with more maps would fill them"),
      cause("line_fill", "pixels that complete no window", wider, "larger maps would spread them"),
      cause("start", "starting tiles", remedies.quicker_tiles(), "larger maps would spread it"),
      cause("wait_input", ideal ? "handing tiles to the engine" : "waiting for inputs and weights",
            remedies.quicker_loads(), "more work in each tile would"),
      cause("wait_output",
            ideal ? "waiting for the post unit" : "waiting for the post unit and its writes",
            remedies.quicker_stores(), "more work in each tile would"),
      cause("idle", "the host's commands and the program", remedies.quicker_start(),
            "larger layers would spread them")};
}

/// The slowest engine, loader and post unit of a pipeline, and last of all its start.
std::vector<Cause> pipeline_causes(const Result& result, const Remedies& remedies) {
  const std::vector<PassCounts> passes = pass_counts(result.board);
  const auto slowest = [&](const char* unit, auto cycles_of, const Remedy& remedy,
                           const char* otherwise) {
    const auto pass = std::ranges::max_element(passes, {}, cycles_of);
    const std::string& layer = result.layers[static_cast<std::size_t>(pass - passes.begin())].name;
    const Cycle cycles = std::invoke(cycles_of, *pass);
    return Cause{fmt::format("the {} of {}", unit, layer),
                 plural(cycles / image_count(result.board), "cycle") + " an image", remedy,
                 otherwise, as_double(cycles)};
  };
  Remedy engine = remedies.wider_engine();
  engine.keep_better(remedies.quicker_tiles());
  std::vector<Cause> causes = {
      slowest("engine", &PassCounts::working_cycles, engine, "smaller maps would"),
      slowest("loader", &PassCounts::load_cycles, remedies.quicker_loads(), "fewer inputs would"),
      slowest("post unit", &PassCounts::post_cycles, remedies.quicker_stores(),
              "fewer outputs would"),
      {"the host's command and the program", "once a run", remedies.quicker_start(),
       "more images would spread them"}};
  std::ranges::max_element(causes, {}, &Cause::rank)->words += " sets the pace";
  return causes;
}

}  // namespace

void add_advice(Result& result, const CompiledCnn& compiled) {
  const auto causes = compiled.plan.setup.params.pipelined() ? pipeline_causes : engine_causes;
  result.advice =
      advise(causes(result, Remedies(result, compiled)), as_double(result.board.cycles));
}

}  // namespace esesim::dense
