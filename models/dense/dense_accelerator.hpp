#pragma once

#include <memory>
#include <string>
#include <vector>

#include "common/statistics.hpp"
#include "dense/params.hpp"
#include "system/accelerator.hpp"

namespace esesim::dense {

/// A CNN accelerator, whole: the sequencer, its stages with a memory port each, and the row buffers
/// between them. After the common registers come two counters: multiply-adds and saturations.
class DenseAccelerator : public Accelerator {
 public:
  DenseAccelerator(const sc_core::sc_module_name& name, Setup setup);
  ~DenseAccelerator() override;

  /// What the units have counted since reset. Call it between runs.
  Statistics statistics() override;
  [[nodiscard]] double progress() const override;
  /// Gives the program's passes the names that waveforms show.
  void name_passes(std::vector<std::string> names);

 private:
  struct Parts;
  Setup setup_;
  std::unique_ptr<Parts> parts_;
};

}  // namespace esesim::dense
