#pragma once

#include <memory>
#include <vector>

#include "dense/sequencer.hpp"
#include "dense/stage.hpp"
#include "system/accelerator.hpp"

namespace esesim::dense {

/// A CNN accelerator, whole: the sequencer, its stages with a memory port each, and the row buffers
/// between them. After the common registers come two counters: multiply-adds and saturations.
class DenseAccelerator : public Accelerator {
 public:
  DenseAccelerator(const sc_core::sc_module_name& name, Setup setup);

  /// What the units have counted since reset. Call it between runs.
  Statistics statistics() { return collect_statistics(*this, sequencer_.end_cycle()); }
  [[nodiscard]] double progress() const override {
    return sequencer_.progress(stages_.front()->images_done());
  }
  /// Names for the program's passes, for waveforms.
  void name_passes(std::vector<std::string> names) { sequencer_.name_passes(std::move(names)); }

 private:
  Setup setup_;
  StreamBuffer code_;
  Barrier finished_{"finished"};
  Sequencer sequencer_;
  std::vector<std::unique_ptr<RowBuffer>> row_buffers_;
  std::vector<std::unique_ptr<Stage>> stages_;
};

}  // namespace esesim::dense
