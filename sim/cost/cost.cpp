#include "cost/cost.hpp"

#include <algorithm>
#include <cmath>

namespace esesim {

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

Cost board_cost(const Design& design, const Resources& resources, const BoardResult& board) {
  Cost cost;
  cost.device = load_device(design.device);
  const std::optional<Fpga>& fpga = cost.device.fpga;
  double all_blocks = 0;
  for (const Ram& ram : resources.rams) {
    const double blocks = fpga ? ram_blocks(*fpga, ram) : 0;
    all_blocks += blocks;
    cost.lut_ram_bits += fpga && blocks == 0 ? ram.bits() : 0;
    const auto group = std::ranges::find(cost.rams, ram.name, &Cost::RamGroup::name);
    if (group != cost.rams.end()) {
      group->bits += ram.bits();
      group->blocks += blocks;
    } else if (ram.bits() > 0) {
      cost.rams.push_back({ram.name, ram.bits(), blocks});
    }
  }
  if (fpga) {
    cost.dsps = resources.dsps + ceil_div(resources.multipliers, fpga->multipliers_per_dsp);
    cost.ram_blocks = static_cast<std::uint64_t>(std::ceil(all_blocks));
    cost.fits = cost.dsps <= fpga->dsps && cost.ram_blocks <= fpga->ram_blocks;
  }
  // A design that never touches DRAM would be built without it.
  if (const MemoryStats all = board.all_memories(); all.bytes > 0) {
    cost.dram_energy_uj = all.energy_uj;
  }
  return cost;
}

}  // namespace esesim
