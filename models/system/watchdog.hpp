#pragma once

#include <functional>
#include <vector>

#include "system/accelerator.hpp"

namespace esesim {

/// Ends a run in which no unit makes progress any more, with a fault that says who waits for
/// what. There is no time-out: a run that moves may take as long as it likes.
class Watchdog : public sc_core::sc_module {
 public:
  Watchdog(const sc_core::sc_module_name& name, Accelerator& accelerator);

  /// This is called every few thousand cycles with the share of the program that has run.
  std::function<void(double)> on_progress;

 private:
  SC_HAS_PROCESS(Watchdog);
  void look();
  [[nodiscard]] std::string explain() const;

  Accelerator& accelerator_;
  std::vector<Unit*> units_;
  sc_core::sc_time standstill_;  ///< the time for which no unit has made progress
};

}  // namespace esesim
