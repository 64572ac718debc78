#include "cost/sparse_cost.hpp"

#include "cost/sparse_inventory.hpp"
#include "support/json.hpp"

namespace esesim {
namespace {

/// By unit, as configs/devices/asic-45nm.yaml defines them.
std::array<std::uint64_t, Process::kinds> count_events(const sparse::Params& p,
                                                       const SparseInventory& inventory,
                                                       const Statistics& counts) {
  const std::uint64_t issued = counts["pe_cycles.mac"] + counts["pe_cycles.filler"];
  const std::uint64_t readers = p.channels / inventory.weight_copies;
  const std::uint64_t multiplied = counts["activity.elem_mul0"] + counts["activity.elem_mul1"];
  const auto [weights, index] = weight_format(p).streams(p);
  std::array<std::uint64_t, Process::kinds> events = {};
  events[Process::act_queue] = counts["activity.broadcasts"] * p.pes;
  events[Process::ptr_read] =
      counts["activity.pointer_reads"] / readers * index.fields_per_read * index.field_bits;
  events[Process::spmat_read] = p.weights == sparse::Placement::on_chip
                                    ? counts["activity.sram_reads"] / readers * weights.sram_bits
                                    : issued / readers * weights.field_bits;
  events[Process::arithmetic] = issued + multiplied;
  events[Process::activations] = issued + multiplied + counts["activity.assemble"] +
                                 counts["activity.adder_tree"] + counts["activity.activation"];
  events[Process::nonzero_detect] =
      counts["activity.broadcasts"] * (inventory.sizes[Process::nonzero_detect] / p.channels);
  return events;
}

void add_area_and_energy(Json& cost, const Design& design, const Process& process,
                         const SparseInventory& inventory, const SparseResult& result) {
  const auto events = count_events(design.sparse, inventory, result.statistics);
  double area_mm2 = 0;
  double energy_uj = 0;
  for (std::size_t kind = 0; kind < Process::kinds; ++kind) {
    const Process::Rates& rates = process.rates.at(kind);
    const double area = static_cast<double>(inventory.sizes.at(kind)) * rates.um2_per_size / 1e6;
    const double energy = static_cast<double>(events.at(kind)) * rates.pj_per_event / 1e6;
    cost["units"].push_back({{"name", Process::kind_names.at(kind)},
                             {"area_mm2", area},
                             {"events", events.at(kind)},
                             {"energy_uj", energy}});
    area_mm2 += area;
    energy_uj += energy;
  }
  cost["area_mm2"] = area_mm2 * (1 + process.filler_share);
  const double dram_uj =
      cost["dram_energy_uj"].is_null() ? 0 : cost["dram_energy_uj"].get<double>();
  cost["energy_uj"] = energy_uj;
  cost["total_energy_uj"] = energy_uj + dram_uj;
  cost["power_mw"] = 1e3 * energy_uj * design.clock_mhz / static_cast<double>(result.board.cycles);
  cost["calibrated"] = true;
  cost["fits"] = true;
}

}  // namespace

void add_sparse_cost(Json& report, const Design& design, const Compiled& compiled,
                     const SparseResult& result) {
  const SparseInventory inventory = take_inventory(design, compiled);
  add_cost(report, design, inventory.resources, result.board);
  Json& cost = report["cost"];
  if (const auto process = load_device(design.device).process) {
    add_area_and_energy(cost, design, *process, inventory, result);
  }
  for (const SramFit& sram : inventory.srams) {
    cost["srams"][sram.name] = {{"needed_kib", static_cast<double>(sram.needed_bits) / 8192},
                                {"kib", sram.kib > 0 ? Json(sram.kib) : Json()}};
    if (sram.needed_bits > sram.built_bits()) {
      cost["fits"] = false;
    }
  }
}

}  // namespace esesim
