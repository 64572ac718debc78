#pragma once

#include <functional>

#include "graph/stages.hpp"

namespace esesim {

/// Counts down the uses of each tensor as a plan's stages run, to find when it can be freed.
class TensorUses {
 public:
  explicit TensorUses(const StagePlan& plan);

  /// Takes the operands of a host's node or the sequences of an accelerator's stage, once that has
  /// run. Gives `release` each tensor that nothing later needs.
  void done_with(const std::vector<Views>& operands,
                 const std::function<void(std::size_t tensor)>& release);

 private:
  std::vector<std::size_t> left_;  ///< for each tensor, the views of it still to be used
};

/// The room in temporary files that a run's tensors need at the least: those of the hardware and of
/// one float model, which share their inputs.
std::uint64_t scratch_bytes(const StagePlan& plan, std::size_t streams, std::size_t steps);

}  // namespace esesim
