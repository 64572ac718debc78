
#include "engines/sparse/inventory.hpp"

namespace esesim::sparse {
namespace {

/// By unit, as configs/devices/asic-45nm.yaml defines them.
std::array<std::uint64_t, Process::kinds> count_events(const Params& p, const Inventory& inventory,
                                                       const Statistics& counts) {
  const std::uint64_t issued = counts["pe_cycles.mac"] + counts["pe_cycles.filler"];
  const std::uint64_t readers = p.channels / inventory.weight_copies;
  const std::uint64_t multiplied = counts["activity.elem_mul0"] + counts["activity.elem_mul1"];
  const auto [weights, index] = weight_format(p).streams(p);
  std::array<std::uint64_t, Process::kinds> events = {};
  events[Process::act_queue] = counts["activity.broadcasts"] * p.pes;
  events[Process::ptr_read] =
      counts["activity.pointer_reads"] / readers * index.fields_per_read * index.field_bits;
  events[Process::spmat_read] = p.weights == Placement::on_chip
                                    ? counts["activity.sram_reads"] / readers * weights.sram_bits
                                    : issued / readers * weights.field_bits;
  events[Process::arithmetic] = issued + multiplied;
  events[Process::activations] = issued + multiplied + counts["activity.assemble"] +
                                 counts["activity.adder_tree"] + counts["activity.activation"];
  events[Process::nonzero_detect] =
      counts["activity.broadcasts"] * (inventory.sizes[Process::nonzero_detect] / p.channels);
  return events;
}

/// Scales a process's figures for the units of one PE to this design's sizes and this run's events.
Cost::Chip chip_cost(const Yaml& process, const Inventory& inventory, const Result& result) {
  const auto number = [](const Yaml& map, const char* key) { return map.at(key).real(1e-9, 1e12); };
  const auto events =
      count_events(result.design.params<Params>(), inventory, result.board.statistics);
  Cost::Chip chip;
  double pe_um2 = 0;
  for (std::size_t kind = 0; kind < Process::kinds; ++kind) {
    const char* name = Process::kind_names.at(kind);
    const Yaml& unit = process.at("units").at(name);
    const double um2_per_size = number(unit, "um2") / number(unit, "size");
    const double pj_per_event =
        1e3 * number(unit, "mw") / number(process, "clock_mhz") / number(unit, "per_cycle");
    chip.units.push_back({name, as_double(inventory.sizes.at(kind)) * um2_per_size / 1e6,
                          events.at(kind), as_double(events.at(kind)) * pj_per_event / 1e6});
    chip.area_mm2 += chip.units.back().area_mm2;
    chip.energy_uj += chip.units.back().energy_uj;
    pe_um2 += kind == Process::nonzero_detect ? 0 : number(unit, "um2");
  }
  chip.area_mm2 *= 1 + number(process, "filler_um2") / pe_um2;
  chip.power_mw = 1e3 * chip.energy_uj * result.design.clock_mhz / as_double(result.board.cycles);
  return chip;
}

}  // namespace

void add_cost(Result& result, const Compiled& compiled) {
  const Inventory inventory = take_inventory(result.design, compiled);
  Cost& cost = result.cost = board_cost(result.design, inventory.resources, result.board);
  if (cost.device.process) {
    cost.chip = chip_cost(*cost.device.process, inventory, result);
    cost.fits = true;
  }
  cost.srams = inventory.srams;
  for (const SramFit& sram : cost.srams) {
    if (sram.needed_bits > sram.built_bits()) {
      cost.fits = false;
    }
  }
}

}  // namespace esesim::sparse
