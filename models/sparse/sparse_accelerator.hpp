#pragma once

#include <memory>
#include <string>
#include <vector>

#include "common/statistics.hpp"
#include "sparse/params.hpp"
#include "system/accelerator.hpp"

namespace esesim::sparse {

/// ESE or EIE, whole: the scheduler, the channels, the buffers that they share, and two memory
/// ports. After the common registers come eight counters: the PE-cycles in each `PeState`, the
/// cycles in which a full FIFO held a broadcast back, and the saturations.
class SparseAccelerator : public Accelerator {
 public:
  SparseAccelerator(const sc_core::sc_module_name& name, const Setup& setup);
  ~SparseAccelerator() override;

  /// What the units have counted since reset. Call it between runs.
  Statistics statistics() override;
  [[nodiscard]] double progress() const override;
  /// Gives the program's state numbers the names that waveforms show.
  void name_states(std::vector<std::string> names);

 private:
  class Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace esesim::sparse
