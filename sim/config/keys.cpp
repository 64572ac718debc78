#include "config/keys.hpp"

#include "config/source.hpp"
#include "engines/engine.hpp"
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

/// A key whose value is one of `names`.
Key name_key(const std::string& name, std::string Design::*field,
             const std::vector<std::string>& names, std::string help) {
  return {name, std::move(help), join(names, ", "),
          [=](Design& design, std::string_view text) {
            design.*field = names[parse_choice(name, text, names)];
          },
          [=](const Design& design) { return design.*field; }};
}

std::vector<Key> general_keys() {
  std::vector<std::string> devices = embedded_stems("configs/devices");
  devices.insert(devices.begin(), "none");
  return {
      name_key("engine", &Design::engine, engine_names(), "the kind of accelerator"),
      workload_key(),
      name_key("device", &Design::device, devices, "the FPGA or process whose costs are estimated"),
      real_key(
          "clock_mhz", [](Design& d) -> auto& { return d.clock_mhz; }, 1, 10'000,
          "the accelerator's clock"),
      integer_key(
          "seed", [](Design& d) -> auto& { return d.seed; }, 0, UINT32_MAX,
          "of synthetic weights, inputs and memory jitter"),
  };
}

}  // namespace

const std::vector<Key>& all_keys() {
  static const std::vector<Key> keys = [] {
    std::vector<Key> table;
    for (const auto& part : {general_keys(), engine_keys(), memory_keys()}) {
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
  engine_of(design).check(design);
}

}  // namespace esesim
