#include "report/cost_text.hpp"

#include <fmt/core.h>

#include "cost/device.hpp"
#include "report/run_report.hpp"
#include "support/json.hpp"

namespace esesim {
namespace {

/// The verdict, where there is one, and then the design's size.
std::vector<std::string> size_items(const Json& cost) {
  const auto share = [&](const std::string& key, std::string_view noun) {
    return fmt::format("{} of {} {}", count_text(cost[key]), count_text(cost["device_" + key]),
                       noun);
  };
  std::vector<std::string> items;
  if (!cost["fits"].is_null()) {
    items.emplace_back(cost["fits"].get<bool>() ? "fits" : "does NOT fit");
  }
  if (!cost["area_mm2"].is_null()) {
    items.push_back(figure_text(cost["area_mm2"]) + " mm2 (calibrated)");
  } else if (!cost["dsps"].is_null()) {
    items.insert(items.end(),
                 {share("dsps", "DSPs"), share("ram_blocks", "RAM blocks"), "logic not modelled"});
  } else if (cost["device"] == "none") {
    items.emplace_back("size not modelled: the design names no device");
  } else {
    items.emplace_back("not modelled for this engine");
  }
  return items;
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

void add_energy(TextLines& lines, const Json& report) {
  const Json& cost = report["cost"];
  const bool chip = !cost["energy_uj"].is_null();
  const bool dram = !cost["dram_energy_uj"].is_null();
  std::vector<std::string> items;
  if (chip && dram) {
    items.push_back(figure_text(cost["total_energy_uj"]) + " uJ in all");
  }
  items.push_back(chip ? fmt::format("on chip {} uJ, {} mW (calibrated)",
                                     figure_text(cost["energy_uj"]), figure_text(cost["power_mw"]))
                       : "on chip not modelled");
  if (dram) {
    items.push_back(
        fmt::format("{} {} uJ", dram_name(report), figure_text(cost["dram_energy_uj"])));
  }
  lines.add("Energy", items, "; ");
}

}  // namespace

void add_cost_text(TextLines& lines, const Json& report) {
  const Json& cost = report["cost"];
  std::vector<std::string> items = size_items(cost);
  if (cost["device"] != "none") {
    items.front() = load_device(cost["device"]).title + ": " + items.front();
  }
  lines.add("Cost", items);
  if (cost.contains("srams")) {
    add_sram_fit(lines, cost["srams"]);
  }
  add_energy(lines, report);
}

}  // namespace esesim
