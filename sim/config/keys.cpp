#include "config/keys.hpp"

#include "config/source.hpp"
#include "support/embedded.hpp"
#include "support/error.hpp"

namespace esesim {
namespace {

Key workload_key() {
  return {"workload", "what runs when -w is not given", "a preset or a file",
          [](Design& design, std::string_view text) {
            design.workload = resolve_source(workloads, text);
          },
          [](const Design& design) { return design.workload; }};
}

Key device_key() {
  std::vector<std::string> devices = embedded_stems("configs/devices");
  devices.insert(devices.begin(), "none");
  return {"device", "the FPGA or process whose costs are estimated", join(devices, ", "),
          [=](Design& design, std::string_view text) {
            design.device = devices[parse_choice("device", text, devices)];
          },
          [](const Design& design) { return design.device; }};
}

std::vector<Key> general_keys() {
  return {
      choice_key<EngineKind>(
          "engine", [](Design& d) -> auto& { return d.engine; }, {"sparse", "tiled", "convolver"},
          "the kind of accelerator"),
      workload_key(),
      device_key(),
      real_key(
          "clock_mhz", [](Design& d) -> auto& { return d.clock_mhz; }, 1, 10'000,
          "the accelerator's clock"),
      integer_key(
          "seed", [](Design& d) -> auto& { return d.seed; }, 0, UINT32_MAX,
          "of synthetic weights, inputs and memory jitter"),
  };
}

std::vector<Key> prune_keys() {
  const auto set_density = [](Design& design, std::string_view text) {
    const std::string word = lower_case(trimmed(text));
    design.prune.density = word == "null" || word == "none"
                               ? std::nullopt
                               : std::optional(parse_real("prune.density", text, 0, 1));
  };
  const auto get_density = [](const Design& design) {
    return design.prune.density ? KeyValue(*design.prune.density) : KeyValue();
  };
  const std::vector<EngineKind> engines = {EngineKind::sparse};
  Key method = choice_key<PruneMethod>(
      "prune.method", [](Design& d) -> auto& { return d.prune.method; }, {"balanced", "magnitude"},
      "balanced gives every PE's rows the same density");
  method.engines = engines;
  return {method,
          {"prune.density", "share of weights kept in every matrix; null leaves it to the workload",
           "0 to 1, null", set_density, get_density, engines}};
}

}  // namespace

const std::vector<Key>& all_keys() {
  static const std::vector<Key> keys = [] {
    std::vector<Key> table;
    for (const auto& part :
         {general_keys(), sparse_keys(), prune_keys(), dense_keys(), memory_keys()}) {
      table.insert(table.end(), part.begin(), part.end());
    }
    return table;
  }();
  return keys;
}

const Key& find_key(std::string_view name) {
  const std::string wanted = lower_case(trimmed(name));
  std::vector<std::string> names = {"base"};
  for (const Key& key : all_keys()) {
    if (key.name == wanted) {
      return key;
    }
    names.push_back(key.name);
  }
  if (wanted == "base") {
    refuse("'base' belongs at the top of a design file");
  }
  refuse("unknown key '{}'; did you mean '{}'?", name, nearest(wanted, names));
}

void check_design(const Design& design) {
  check_memory(design);
  if (design.engine == EngineKind::sparse) {
    check_sparse(design);
  } else {
    check_dense(design);
  }
}

}  // namespace esesim
