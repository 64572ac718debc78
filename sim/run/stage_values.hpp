#pragma once

#include "graph/stages.hpp"
#include "run/stage_tensors.hpp"
#include "run/tensor_uses.hpp"
#include "workload/layout.hpp"
#include "workload/stimulus.hpp"

namespace esesim {

/// The size of the input of one of the accelerator's stages in a `run`, with no values. A CNN's
/// stage gets an image for each stream and step, and they take `image_role`.
Stimulus size_of_stage(const StagePlan& plan, const Stage& stage, const Stimulus& run,
                       Role image_role);

/// The host's part in a run of several stages. It computes its own stages, and carries values to
/// and from the accelerator's. Stages must come in their order.
class StageValues {
 public:
  StageValues(const StagePlan& plan, const Stimulus& stimulus, Role image_role);

  void run_on_host(const Stage& stage);
  /// Runs one of the accelerator's stages in float, from its graph `in_loops`.
  void run_in_float(const Stage& stage, const Graph& loops);

  // For the hardware, these three stand in place of `run_in_float`.
  /// The result reads from this object, until `finish`.
  [[nodiscard]] Stimulus start(const Stage& stage);
  /// Takes a chunk of one of the stage's outputs, in the user's order.
  void take_output(const Stage& stage, std::size_t sequence, const Chunk& chunk,
                   std::span<const float> values);
  /// Frees the tensors that only this stage still needed.
  void finish(const Stage& stage);

  /// What `start` returns, with no room made for the stage's outputs.
  [[nodiscard]] Stimulus inputs_of(const Stage& stage) const;
  /// Refuses outputs of the whole network that are not finite.
  void check_outputs() const;
  /// A chunk of those outputs.
  [[nodiscard]] SequenceValues<float> outputs(const Chunk& chunk) const;

 private:
  /// Calls `visit` with the chunks of the whole run that make up one of a stage's, in order.
  template <class Visit>
  void each_part(const Stage& stage, std::size_t sequence, const Chunk& chunk,
                 const Visit& visit) const;
  [[nodiscard]] std::size_t steps_of(const Stage& stage, std::size_t sequence) const;
  void done_with(const std::vector<Views>& operands);

  const StagePlan& plan_;
  const Stimulus& run_;
  Role image_role_;
  StageTensors tensors_;
  TensorUses uses_;
};

}  // namespace esesim
