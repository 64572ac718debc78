#include "report/waveform/netlist_signals.hpp"

#include <algorithm>
#include <map>

#include "common/unit.hpp"
#include "system/accelerator.hpp"

namespace esesim {
namespace {

/// Each set of state names gets a width of its own. GTKWave looks a name up by the digits that it
/// would show, so one filter file can then name the states of every signal. The widths leave
/// room, so that a saved layout, which names them, still fits a workload with more states.
void give_own_width(Probe& probe, std::map<unsigned, std::vector<std::string>>& labels_by_width) {
  probe.bits = std::max(probe.bits, 16U);
  while (labels_by_width.try_emplace(probe.bits, probe.labels).first->second != probe.labels) {
    ++probe.bits;
  }
}

/// VCD ends a name at a blank, and takes `$` for a keyword and `[` for an index.
std::string plain_signal_name(std::string name) {
  std::ranges::replace_if(
      name, [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '.'; }, '_');
  return name;
}

}  // namespace

NetlistSignals::NetlistSignals(SignalSelection selection) {
  const Accelerator& accelerator = *find_objects<Accelerator>().at(0);
  const std::string top = accelerator.name();
  all = {unsigned_probe(top + ".clock", 1, [] { return 1; }),
         unsigned_probe(top + ".cycle", 64, [&accelerator] {
           return static_cast<std::int64_t>(accelerator.clock().cycle());
         })};
  for (Probe& probe : all) {
    probe.role = Probe::Role::main;
    selection.takes(probe.name);
  }
  clocked = {clock, cycle};

  std::map<unsigned, std::vector<std::string>> labels_by_width;
  const auto take = [&](const sc_core::sc_object& owner, Probes probes,
                        std::vector<std::size_t>& indices) {
    for (Probe& probe : probes) {
      probe.name = plain_signal_name(owner.name() + ("." + probe.name));
      if (!probe.labels.empty()) {
        give_own_width(probe, labels_by_width);
        probe.role = Probe::Role::main;
      }
      if (selection.is_later_copy(probe.name)) {
        probe.role = Probe::Role::detail;
      }
      if (selection.takes(probe.name)) {
        indices.push_back(all.size());
        all.push_back(std::move(probe));
      }
    }
  };
  for (sc_core::sc_module* module : find_objects<sc_core::sc_module>()) {
    if (const auto* probed = dynamic_cast<const Probed*>(module)) {
      take(*module, probed->probes(), clocked);
    }
    if (auto* dram = dynamic_cast<DramMemory*>(module)) {
      Memory& memory = memories.emplace_back(Memory{DramProbes(*dram)});
      take(*module, memory.pins.probes(), memory.signals);
    }
  }
  memories.remove_if([](const Memory& memory) { return memory.signals.empty(); });
  selection.require_matches();
}

}  // namespace esesim
