#pragma once

#include "workload/cnn.hpp"
#include "workload/layers/layer_weights.hpp"

namespace esesim {

/// The weights of a CNN's layers under PyTorch's names, or synthetic ones if there is no
/// checkpoint. Refusals give the place of the layer's entry.
class CnnWeights {
 public:
  /// `file` is the workload; its `weights` are relative to `folder`.
  CnnWeights(const Yaml& file, const Path& folder, unsigned seed);

  [[nodiscard]] const std::optional<Checkpoint>& checkpoint() const { return checkpoint_; }
  /// Of a layer's trained filters, which must have `rank` axes. Empty if they are synthetic.
  [[nodiscard]] Shape filter_shape(const Yaml& entry, const std::string& name,
                                   std::size_t rank) const;
  /// Sets a layer's weights and bias. `shape` is the one that its filters must have.
  void fill(const Yaml& entry, const Shape& shape, CnnLayer& layer);
  /// Folds the batch normalisation called `module` into a layer with `outputs` maps.
  void fold(const Yaml& entry, const std::string& module, std::size_t outputs,
            CnnLayer& layer) const;

  /// Refuses a tensor that would have changed the result: one within a layer, or, if the layers
  /// take all the checkpoint's filters, a batch normalisation.
  void refuse_unused(const Yaml& file) const;

 private:
  std::optional<Checkpoint> checkpoint_;
  unsigned seed_;
  std::vector<LayerWeights> layers_;
};

}  // namespace esesim
