#include "report/cost_text.hpp"

#include <fmt/core.h>

#include "cost/device.hpp"
#include "support/json.hpp"

namespace esesim {
namespace {

std::vector<std::string> size_items(const Json& cost) {
  if (!cost["area_mm2"].is_null()) {
    return {figure_text(cost["area_mm2"]) + " mm2 (calibrated)"};
  }
  if (cost["dsps"].is_null()) {
    return {"not modelled for this engine"};
  }
  const auto share = [&](const std::string& key, std::string_view noun) {
    return fmt::format("{} of {} {}", count_text(cost[key]), count_text(cost["device_" + key]),
                       noun);
  };
  const bool fits =
      cost["dsps"] <= cost["device_dsps"] && cost["ram_blocks"] <= cost["device_ram_blocks"];
  return {fits ? "fits" : "does NOT fit", share("dsps", "DSPs"), share("ram_blocks", "RAM blocks"),
          "logic not modelled"};
}

void add_sram_fit(TextLines& lines, const Json& srams) {
  std::vector<std::string> items;
  for (const auto& [name, sram] : srams.items()) {
    if (!sram["kib"].is_null()) {
      items.push_back(fmt::format("{} {} of {} KiB{}", name, figure_text(sram["needed_kib"]),
                                  count_text(sram["kib"]),
                                  sram["needed_kib"] > sram["kib"] ? " (does NOT fit)" : ""));
    }
  }
  if (!items.empty()) {
    lines.add("PE's SRAMs", items);
  }
}

}  // namespace

void add_cost_text(TextLines& lines, const Json& report) {
  const Json& cost = report["cost"];
  if (cost["device"] == "none") {
    lines.add("Cost", {"not modelled: the design names no device"});
  } else {
    std::vector<std::string> items = size_items(cost);
    items.front() = load_device(cost["device"]).title + ": " + items.front();
    lines.add("Cost", items);
  }
  if (cost.contains("srams")) {
    add_sram_fit(lines, cost["srams"]);
  }
  std::vector<std::string> energy = {cost["energy_uj"].is_null()
                                         ? "on chip not modelled"
                                         : fmt::format("on chip {} uJ, {} mW (calibrated)",
                                                       figure_text(cost["energy_uj"]),
                                                       figure_text(cost["power_mw"]))};
  if (!cost["dram_energy_uj"].is_null()) {
    energy.push_back(fmt::format("DDR3 {} uJ in all", figure_text(cost["dram_energy_uj"])));
  }
  lines.add("Energy", energy, "; ");
}

}  // namespace esesim
