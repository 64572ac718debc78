#include <fmt/core.h>
#include <algorithm>
#include <cmath>

#include "engines/dense/remedies.hpp"

namespace esesim::dense {
namespace {

/// The blocks of weights in which an engine takes a pass.
double blocks_of(const Pass& pass, const EngineShape& engine) {
  std::uint64_t blocks = ceil_div(pass.output.maps / pass.groups, engine.unroll.maps);
  if (pass.kind == Pass::Kind::convolution) {
    blocks *= ceil_div(pass.input.maps / pass.groups, engine.unroll.inputs);
  }
  if (engine.convolver()) {
    blocks *= ceil_div(pass.rows.window.kernel, engine.kernel_rows) *
              ceil_div(pass.columns.window.kernel, engine.kernel_columns);
  }
  return as_double(blocks);
}

/// The blocks of pixels in which an array takes a tile.
double pixel_blocks_of(const Pass& pass, const EngineShape& engine, bool pipelined) {
  return engine.convolver() ? 1
                            : as_double(ceil_div(pipelined ? pass.rows.outputs : pass.rows.tile,
                                                 engine.unroll.rows) *
                                        ceil_div(pass.columns.tile, engine.unroll.columns));
}

/// An engine that is twice as large along one of its dimensions.
struct Widening {
  const char* key;
  unsigned value;
  EngineShape engine;
};

std::vector<Widening> widenings(const EngineShape& engine) {
  std::vector<Widening> all;
  const auto offer = [&](const char* key, unsigned Unroll::*side) {
    EngineShape wider = engine;
    wider.unroll.*side *= 2;
    if (wider.unroll.*side <= max_setting(key)) {
      all.push_back({key, wider.unroll.*side, wider});
    }
  };
  offer("tm", &Unroll::maps);
  offer("tn", &Unroll::inputs);
  if (!engine.convolver()) {
    offer("pixels.columns", &Unroll::columns);
    offer("pixels.rows", &Unroll::rows);
  }
  return all;
}

}  // namespace

Remedies::Remedies(const Result& result, const CompiledCnn& compiled)
    : design_(result.design),
      params_(design_.params<Params>()),
      cnn_(compiled.network),
      plan_(compiled.plan),
      board_(result.board),
      counts_(pass_counts(board_)) {}

/// What is left of a saving in one unit, when the units beside it need so many cycles.
double Remedies::within_pass(std::size_t pass, double saved, Cycle beside) const {
  const PassCounts& counts = counts_[pass];
  const Cycle active = counts.working_cycles() + counts.wait_input + counts.wait_output;
  return std::min(saved, as_double(active) - as_double(beside));
}

/// Passes take turns on one engine. In a pipeline, a stage's saving counts as far as it is the
/// slowest.
double Remedies::over_passes(const std::function<double(std::size_t)>& saving) const {
  double sum = 0;
  double slowest = 0;
  double slowest_after = 0;
  for (std::size_t pass = 0; pass < counts_.size(); ++pass) {
    const double saved = saving(pass);
    const double own = as_double(counts_[pass].own_cycles());
    sum += saved;
    slowest = std::max(slowest, own);
    slowest_after = std::max(slowest_after, own - saved);
  }
  return params_.pipelined() ? slowest - slowest_after : sum;
}

double Remedies::engine_saving(std::size_t pass, const EngineShape& wider) const {
  const Pass& layer = plan_.passes[pass];
  const PassCounts& counts = counts_[pass];
  if (layer.kind == Pass::Kind::bypass) {
    return 0;
  }
  const EngineShape& engine = plan_.engine_of(pass);
  const double blocks = blocks_of(layer, wider) / blocks_of(layer, engine);
  const double pixels = pixel_blocks_of(layer, wider, params_.pipelined()) /
                        pixel_blocks_of(layer, engine, params_.pipelined());
  const double saved =
      as_double(counts.busy) * (1 - blocks * pixels) + as_double(counts.start) * (1 - blocks);
  // Nothing hides the first block's load or the last block's store, and those grow with the blocks.
  const double sweeps = as_double(counts.sweeps) / as_double(image_count(board_));
  const double exposed =
      as_double(counts.load_cycles + counts.post_cycles) / sweeps * (1 / blocks - 1);
  return within_pass(pass, saved, std::max(counts.load_cycles, counts.post_cycles)) - exposed;
}

Remedy Remedies::wider_engine() const {
  if (params_.pipelined()) {
    return wider_stages();
  }
  const EngineShape& engine = plan_.engine_of(0);
  std::vector<Widening> choices = widenings(engine);
  unsigned kernel = 0;
  for (const Pass& pass : plan_.passes) {
    kernel = std::max({kernel, pass.streams ? pass.rows.window.kernel : 0,
                       pass.streams ? pass.columns.window.kernel : 0});
  }
  if (kernel > engine.kernel_rows && kernel <= max_setting("convolver.kernel")) {
    choices.push_back({"convolver.kernel", kernel, {engine.unroll, kernel, kernel}});
  }
  Remedy best;
  for (const Widening& choice : choices) {
    const double saved =
        over_passes([&](std::size_t pass) { return engine_saving(pass, choice.engine); });
    best.keep_better(Remedy::of(choice.key, choice.value, saved));
  }
  return best;
}

/// Widens the slowest engine, and those that would then be the slowest.
Remedy Remedies::wider_stages() const {
  Cycle slowest = 0;
  for (const PassCounts& counts : counts_) {
    slowest = std::max(slowest, counts.working_cycles());
  }
  const bool built_as_convolvers =
      params_.allocation == Allocation::one_map || params_.allocation == Allocation::parallel;
  const bool listable = params_.allocation == Allocation::listed ||
                        (!built_as_convolvers && design_.engine == "tiled");
  std::vector<double> listed_savings(counts_.size());
  std::vector<double> parallel_savings(counts_.size());
  std::vector<std::string> stages;
  for (std::size_t pass = 0; pass < counts_.size(); ++pass) {
    const Node& layer = cnn_.nodes[plan_.layers[pass].first];
    if (!layer.has_weights()) {
      continue;
    }
    const EngineShape& engine = plan_.engine_of(pass);
    const bool fully_connected = plan_.layers[pass].fully_connected;
    const bool nearly_slowest = 4 * counts_[pass].working_cycles() > 3 * slowest;
    Unroll chosen = engine.unroll;
    for (const Widening& choice : widenings(engine)) {
      const double saved = engine_saving(pass, choice.engine);
      if ((listable || fully_connected) && nearly_slowest && saved > listed_savings[pass]) {
        listed_savings[pass] = saved;
        chosen = choice.engine.unroll;
      }
    }
    stages.push_back(unroll_text(chosen));
    // A convolver for each pair of maps takes a cycle for each pixel of its input.
    const Pass& shape = plan_.passes[pass];
    const double pixels =
        as_double(image_count(board_) *
                  shape.rows.window.reach(shape.rows.outputs, shape.rows.window.kernel) *
                  shape.columns.window.reach(shape.columns.outputs, shape.columns.window.kernel));
    parallel_savings[pass] =
        fully_connected
            ? 0
            : within_pass(pass, as_double(counts_[pass].busy) - pixels, counts_[pass].post_cycles);
  }
  Remedy best{.saved_cycles = over_passes([&](std::size_t pass) { return listed_savings[pass]; })};
  if (listable && params_.allocation != Allocation::listed) {
    best.add("pipeline.allocation", "listed");
  }
  best.add("pipeline.stages", join(stages, "/"));
  if (!listable && !params_.floating() && params_.allocation != Allocation::parallel) {
    const double saved = over_passes([&](std::size_t pass) { return parallel_savings[pass]; });
    best.keep_better({{"pipeline.allocation=parallel"}, saved});
  }
  return best;
}

Remedy Remedies::quicker_tiles() const {
  const double saved = over_passes([&](std::size_t pass) {
    const PassCounts& counts = counts_[pass];
    return within_pass(pass, as_double(counts.start) / 2,
                       std::max(counts.load_cycles, counts.post_cycles));
  });
  return Remedy::of("tile.start_cycles", params_.start_cycles / 2, saved);
}

/// Raises the lowest caps on the way to DRAM, among them that of ports which moved so many bytes.
Remedy Remedies::wider_memory(double waited_cycles, double port_bytes,
                              double port_bytes_per_cycle) const {
  MemoryLimits limits(design_, board_);
  if (port_bytes > 0) {
    limits.add(port_bytes_per_cycle * std::max(1.0, limits.bytes() / port_bytes), "ports.mbs",
               2 * params_.port_mbs, 2);
  }
  return limits.remedy(waited_cycles);
}

/// For waits that are for single accesses, which no width shortens.
Remedy Remedies::more_on_chip(double waited_cycles) const {
  std::uint64_t map_bytes = 0;
  const std::vector<std::size_t> ports = cnn_.tensors_of_sequences();
  bool maps_off_chip = false;
  bool weights = false;
  for (std::size_t pass = 0; pass < plan_.passes.size(); ++pass) {
    weights |= plan_.passes[pass].kind != Pass::Kind::bypass;
    const std::size_t map = plan_.layers[pass].output;
    if (std::ranges::count(ports, map) == 0) {
      map_bytes += cnn_.tensors[map].size() * params_.map_bytes();
      maps_off_chip |= !plan_.passes[pass].output.on_chip;
    }
  }
  Remedy remedy{.saved_cycles = waited_cycles / 4};
  if (weights && !params_.weights_on_chip) {
    remedy.add("on_chip.weights", "true");
  }
  if (maps_off_chip && !params_.pipelined()) {
    remedy.add("on_chip.map_kib", ceil_div(map_bytes, 1024));
  }
  return remedy.settings.empty() ? Remedy() : remedy;
}

Remedy Remedies::quicker_loads() const {
  if (plan_.setup.ideal_memory) {
    return {};
  }
  double bytes = 0;
  const double waited = over_passes([&](std::size_t pass) {
    const PassCounts& counts = counts_[pass];
    bytes += as_double(counts.read_bytes);
    return counts.read_bytes == 0 ? 0 : as_double(std::min(counts.wait_input, counts.load_cycles));
  });
  Remedy wider = wider_memory(waited, bytes, plan_.setup.read_bytes_per_cycle());
  if (wider.saved_cycles < waited / 5) {
    wider.keep_better(more_on_chip(waited));
  }
  return wider;
}

Remedy Remedies::quicker_stores() const {
  const double images = as_double(image_count(board_));
  const double port_rate = plan_.setup.write_bytes_per_cycle();
  const auto port_cycles = [&](std::size_t pass) {
    return plan_.setup.ideal_memory ? 0 : as_double(counts_[pass].written_bytes) / port_rate;
  };
  const auto lane_cycles = [&](std::size_t pass) {
    const Pass& layer = plan_.passes[pass];
    const double taps = layer.kind == Pass::Kind::bypass
                            ? as_double(layer.rows.window.kernel) * layer.columns.window.kernel
                            : 1;
    return images * layer.output.maps * layer.rows.outputs * layer.columns.outputs * taps /
           params_.post_lanes;
  };
  const auto waited = [&](std::size_t pass) { return as_double(counts_[pass].wait_output); };
  Remedy best;
  if (2 * params_.post_lanes <= max_setting("post.lanes")) {
    best.saved_cycles = over_passes([&](std::size_t pass) {
      // Whatever the lanes, a tile takes a cycle, and so does each run of bytes that goes to DRAM.
      const double rest = as_double(counts_[pass].post_cycles) - lane_cycles(pass);
      const double after = std::max({lane_cycles(pass) / 2, port_cycles(pass), rest});
      return std::clamp(lane_cycles(pass) - after, 0.0, waited(pass) / 2);
    });
    best.add("post.lanes", 2 * std::uint64_t{params_.post_lanes});
  }
  if (!plan_.setup.ideal_memory) {
    double bytes = 0;
    const double for_memory = over_passes([&](std::size_t pass) {
      bytes += as_double(counts_[pass].written_bytes);
      return counts_[pass].written_bytes == 0 ? 0 : std::max(0.0, waited(pass) - lane_cycles(pass));
    });
    Remedy ports{.saved_cycles = over_passes([&](std::size_t pass) {
                   return std::clamp(
                       port_cycles(pass) - std::max(lane_cycles(pass), port_cycles(pass) / 2), 0.0,
                       waited(pass) / 2);
                 })};
    ports.add("ports.mbs", fmt::format("{:g}", std::min<double>(2 * params_.port_mbs,
                                                                max_setting("ports.mbs"))));
    best.keep_better(std::move(ports));
    best.keep_better(wider_memory(for_memory / 2, bytes, port_rate));
  }
  return best;
}

Remedy Remedies::quicker_start() const {
  const std::size_t commands = params_.pipelined() ? 1 : counts_.size() * image_count(board_);
  Remedy best{.saved_cycles =
                  as_double(commands) * std::floor(params_.command_us * design_.clock_mhz / 2)};
  best.add("host.command_us", fmt::format("{:g}", params_.command_us / 2));
  if (!plan_.setup.ideal_memory) {
    // The program and its tables come in two fetches, which width shortens only if they are long.
    const MemoryLimits limits(design_, board_);
    const double bytes = as_double(plan_.passes.size() * sizeof(Pass));
    best.keep_better(limits.remedy(std::min(as_double(board_.statistics["initial_cycles"]),
                                            bytes / limits.bytes_per_cycle())));
  }
  return best;
}

}  // namespace esesim::dense
