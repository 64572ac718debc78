#include "rates/random_trial.hpp"

#include <fmt/core.h>

#include <cstdlib>
#include <numeric>

#include "config/design_file.hpp"
#include "graph/random.hpp"
#include "report/run_report.hpp"
#include "run/run.hpp"
#include "support/error.hpp"
#include "support/isolated.hpp"
#include "support/sandbox.hpp"
#include "support/text.hpp"

namespace esesim::test {
namespace {

class Chooser {
 public:
  Chooser(unsigned seed, const char* purpose) : random_(seed, purpose) {}

  std::string one_of(const Settings& choices) { return choices[random_.below(choices.size())]; }
  std::size_t between(unsigned low, unsigned high) { return low + random_.below(high - low + 1); }
  bool one_in(unsigned count) { return random_.below(count) == 0; }
  void always(const std::string& key, const Settings& choices) {
    settings.push_back(key + "=" + one_of(choices));
  }
  /// Most designs leave most keys as their preset has them.
  void sometimes(const std::string& key, const Settings& choices) {
    if (one_in(3)) {
      always(key, choices);
    }
  }

  Settings settings;

 private:
  Random random_;
};

void choose_memory(Chooser& choose) {
  choose.always("memory.model", {"ddr3", "ddr3", "ddr3", "ideal"});
  choose.sometimes("clock_mhz", {"100", "400", "1000"});
  choose.sometimes("memory.grade", {"1066F", "1333H"});
  choose.sometimes("memory.bus_bits", {"16", "32", "128"});
  choose.sometimes("memory.port_bits", {"64", "128", "256", "1024"});
  choose.sometimes("memory.fifo_words", {"8", "32", "1024"});
  choose.sometimes("memory.burst_words", {"1", "4", "64", "256"});
  choose.sometimes("memory.queue_depth", {"2", "8", "64"});
  choose.sometimes("memory.jitter_ns", {"0", "20", "100"});
}

std::string random_layers(Chooser& choose) {
  Settings layers;
  for (std::size_t left = choose.between(1, 2); left > 0; --left) {
    const std::string type = choose.one_of({"lstm", "gru", "rnn", "fc", "fc"});
    Settings keys = {"type: " + type, "density: " + choose.one_of({"0.05", "0.1", "0.3", "1"})};
    if (layers.empty()) {
      keys.push_back(fmt::format("inputs: {}", choose.between(4, 64)));
    }
    keys.push_back(type == "fc" ? fmt::format("outputs: {}", choose.between(4, 200))
                                : fmt::format("cells: {}", choose.between(4, 48)));
    if ((type == "fc" || type == "rnn") && choose.one_in(2)) {
      keys.emplace_back("activation: relu");
    }
    if (type != "fc" && choose.one_in(6)) {
      keys.emplace_back("bidirectional: true");
    }
    if (choose.one_in(4)) {
      keys.emplace_back("unevenness: 0.8");
    }
    layers.push_back("{" + join(keys, ", ") + "}");
  }
  return fmt::format("{{activation_density: {}, layers: [{}]}}", choose.one_of({"0.3", "0.6", "1"}),
                     join(layers, ", "));
}

std::string random_convolutions(Chooser& choose) {
  Settings layers;
  for (std::size_t left = choose.between(1, 3); left > 0; --left) {
    const std::string maps =
        choose.one_in(5) ? "groups: depthwise" : fmt::format("outputs: {}", choose.between(2, 20));
    layers.push_back(fmt::format("{{type: conv, {}, kernel: {}, padding: same, activation: relu}}",
                                 maps, choose.one_of({"1", "3", "3"})));
  }
  if (choose.one_in(2)) {
    layers.emplace_back("{type: max_pool, kernel: 2}");
  }
  if (choose.one_in(2)) {
    layers.push_back(fmt::format("{{type: fc, outputs: {}}}", choose.between(2, 12)));
  }
  const std::size_t maps = choose.between(1, 8);
  return fmt::format("{{input: [{0}, {1}, {1}], layers: [{2}]}}", maps, choose.between(4, 10),
                     join(layers, ", "));
}

}  // namespace

std::string Trial::text() const {
  return fmt::format("echo '{}' >w.yaml; esesim run {} -w w.yaml --set {}", workload, design,
                     join(settings, " --set "));
}

Json Trial::report(std::optional<std::size_t> steps, const Settings& more) const {
  const Sandbox box;
  box.write("w.yaml", workload);
  Settings all = settings;
  all.push_back("workload=" + box.path("w.yaml").string());
  all.insert(all.end(), more.begin(), more.end());
  try {
    return isolated([&] {
      const Design resolved = load_design(design, all);
      const bool needs_values = engine_of(resolved).timing_needs_values(resolved);
      return to_json(
          run(prepare({.design = resolved, .steps = steps, .timing_only = !needs_values})));
    });
  } catch (const InputError&) {
    return {};
  }
}

Trial random_sparse_trial(unsigned seed) {
  Chooser choose(seed, "sparse trial");
  const std::string design = choose.one_of({"ese", "ese", "ese-fast", "eie"});
  const bool skips_zeros = choose.one_in(design == "eie" ? 1 : 6);
  choose.always("skip_zeros", {skips_zeros ? "true" : "false"});
  choose.always("channels", skips_zeros ? Settings{"1", "1", "2"} : Settings{"1", "2", "8", "32"});
  choose.always("pes", {"2", "4", "8", "16", "32", "64"});
  choose.sometimes("fifo_depth", {"1", "2", "4", "32"});
  choose.sometimes("bits.index", {"1", "2", "6"});
  choose.sometimes("buffers.weights", {"dram", "on_chip"});
  choose.sometimes("buffers.vectors", {"dram", "on_chip"});
  choose.sometimes("buffers.entries", {"8", "64", "4096"});
  choose.sometimes("buffers.pointers", {"4", "32", "4096"});
  choose.sometimes("vector.layout", {"shared", "per_pe"});
  choose.sometimes("vector.lanes", {"1", "2", "16"});
  choose.sometimes("prune.method", {"balanced", "magnitude"});
  choose_memory(choose);
  const bool cnn = choose.one_in(12);
  return {design, choose.settings, cnn ? random_convolutions(choose) : random_layers(choose), !cnn};
}

Trial random_dense_trial(unsigned seed) {
  Chooser choose(seed, "dense trial");
  const std::string design = choose.one_of(
      {"zhang-fpga15", "catapult", "mobilenetv2-zedboard", "pipeline-zc706", "cnp", "nn-x"});
  if (design == "cnp" || design == "nn-x") {
    choose.always("convolver.kernel", {"2", "3", "5"});
  }
  choose.always("tm", {"2", "4", "8", "32"});
  choose.always("tn", {"1", "2", "8"});
  choose.sometimes("composition", {"sequential", "pipeline"});
  choose.sometimes("pipeline.allocation", {"listed", "one_map", "one_multiplier"});
  choose.sometimes("tile.output_words", {"16", "64"});
  choose.sometimes("tile.start_cycles", {"0", "4", "40"});
  choose.sometimes("post.lanes", {"1", "4", "64"});
  choose.sometimes("ports.mbs", {"200", "800", "6400"});
  choose.sometimes("on_chip.weights", {"true", "false"});
  choose.sometimes("on_chip.map_kib", {"0", "64"});
  choose.always("host.command_us", {"0", "0", "0", "1"});
  choose_memory(choose);
  return {design, choose.settings, random_convolutions(choose)};
}

std::vector<unsigned> trial_seeds(unsigned count) {
  const auto number = [](const char* name, unsigned usual) {
    const char* given = std::getenv(name);
    return given != nullptr ? static_cast<unsigned>(std::stoul(given)) : usual;
  };
  std::vector<unsigned> seeds(number("ESESIM_RANDOM_CASES", count));
  std::iota(seeds.begin(), seeds.end(), number("ESESIM_FIRST_SEED", 0));
  return seeds;
}

}  // namespace esesim::test
