#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "config/design.hpp"
#include "memory/dram_memory.hpp"
#include "memory/host_link.hpp"
#include "netlist/board_result.hpp"
#include "netlist/host.hpp"
#include "system/watchdog.hpp"

namespace esesim {

/// An accelerator in its surroundings: memories, the host and its link, and a watchdog. Port i goes
/// to memory i mod `memories`. SystemC allows one in a process.
class Board {
 public:
  Board(const Design& design, Accelerator& accelerator, std::size_t memories);

  /// Loads `image`, runs to the interrupt, and checks that every request was answered.
  BoardResult run(MemoryImage image, const Observers& observers);

  [[nodiscard]] Accelerator& accelerator() { return accelerator_; }
  [[nodiscard]] const std::vector<std::unique_ptr<MemoryTarget>>& memories() const {
    return memories_;
  }

 private:
  Accelerator& accelerator_;
  std::vector<std::unique_ptr<MemoryTarget>> memories_;
  Host host_{"host"};
  HostLink link_;
  Watchdog watchdog_;
  sc_core::sc_signal<bool> interrupt_{"interrupt"};
};

}  // namespace esesim
