#include "cost/cost.hpp"

#include <cmath>

#include "support/json.hpp"

namespace esesim {
namespace {

void add_fpga_fit(Json& cost, const Fpga& fpga, const Resources& resources) {
  double blocks = 0;
  std::uint64_t lut_bits = 0;
  for (const Ram& ram : resources.rams) {
    const double own = ram_blocks(fpga, ram);
    blocks += own;
    lut_bits += own == 0 ? ram.bits() : 0;
    for (Json& group : cost["rams"]) {
      if (group["name"] == ram.name) {
        group["blocks"] = own + (group["blocks"].is_null() ? 0 : group["blocks"].get<double>());
      }
    }
  }
  const std::uint64_t dsps =
      resources.dsps + ceil_div(resources.multipliers, fpga.multipliers_per_dsp);
  const auto whole_blocks = static_cast<std::uint64_t>(std::ceil(blocks));
  cost.update({{"dsps", dsps},
               {"device_dsps", fpga.dsps},
               {"ram_blocks", whole_blocks},
               {"device_ram_blocks", fpga.ram_blocks},
               {"lut_ram_bits", lut_bits},
               {"fits", dsps <= fpga.dsps && whole_blocks <= fpga.ram_blocks}});
}

Json ram_groups(const std::vector<Ram>& rams) {
  Json groups = Json::array();
  for (const Ram& ram : rams) {
    const auto found = std::find_if(groups.begin(), groups.end(),
                                    [&](const Json& group) { return group["name"] == ram.name; });
    if (found != groups.end()) {
      (*found)["bits"] = (*found)["bits"].get<std::uint64_t>() + ram.bits();
    } else if (ram.bits() > 0) {
      groups.push_back({{"name", ram.name}, {"bits", ram.bits()}, {"blocks", nullptr}});
    }
  }
  return groups;
}

/// A design that never touches DRAM would be built without it.
Json board_energy_uj(const BoardResult& board) {
  double energy = 0;
  std::uint64_t bursts = 0;
  for (const MemoryStats& memory : board.memories) {
    energy += memory.energy_uj;
    bursts += memory.counts.bursts();
  }
  return bursts > 0 ? Json(energy) : Json();
}

}  // namespace

double ram_blocks(const Fpga& fpga, const Ram& ram) {
  if (ram.depth <= fpga.lut_ram_depth) {
    return 0;
  }
  std::uint64_t parts = UINT64_MAX;
  for (const Fpga::Shape& shape : fpga.part_shapes) {
    if (ram.read_ports == 1 || shape.width <= fpga.two_port_width) {
      parts = std::min(parts, ceil_div(ram.depth, shape.depth) * ceil_div(ram.width, shape.width));
    }
  }
  return static_cast<double>(ram.count * parts) / static_cast<double>(fpga.parts_per_block);
}

void add_cost(Json& report, const Design& design, const Resources& resources,
              const BoardResult& board) {
  Json& cost = report["cost"] = {{"device", design.device}};
  for (const char* key : {"dsps", "device_dsps", "ram_blocks", "device_ram_blocks", "lut_ram_bits",
                          "fits", "area_mm2", "energy_uj", "power_mw"}) {
    cost[key] = nullptr;
  }
  const Json dram_energy = board_energy_uj(board);
  cost["dram_energy_uj"] = dram_energy;
  cost["total_energy_uj"] = dram_energy;  // an engine that models its chip adds that
  cost["rams"] = ram_groups(resources.rams);
  if (const auto fpga = load_device(design.device).fpga) {
    add_fpga_fit(cost, *fpga, resources);
  }
}

}  // namespace esesim
