#pragma once

#include <list>

#include "memory/dram_probes.hpp"
#include "report/waveform/signal_selection.hpp"

namespace esesim {

/// The selected probes of the netlist that stands, named by their whole paths.
struct NetlistSignals {
  /// These are always taken, and come first.
  static constexpr std::size_t clock = 0;
  static constexpr std::size_t cycle = 1;

  struct Memory {
    DramProbes pins;
    std::vector<std::size_t> signals = {};
  };

  /// Refuses a pattern that matches nothing.
  explicit NetlistSignals(SignalSelection selection);

  Probes all;
  std::vector<std::size_t> clocked;  ///< of `all`, those that change on the accelerator's edges
  std::list<Memory> memories;        ///< that have a selected signal
};

}  // namespace esesim
