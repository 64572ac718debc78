#pragma once

#include "support/yaml.hpp"
#include "workload/checkpoint.hpp"
#include "workload/cnn.hpp"

namespace esesim {

/// The weights of a CNN's layers under PyTorch's names, or synthetic ones if there is no
/// checkpoint. Refusals give the place of the layer's entry.
class CnnWeights {
 public:
  /// `file` is the workload; its `weights` are relative to `folder`.
  CnnWeights(const Yaml& file, const Path& folder, unsigned seed);

  [[nodiscard]] const std::optional<Checkpoint>& checkpoint() const { return checkpoint_; }
  /// Of a layer's trained filters, which must have `rank` axes. Empty if they are synthetic.
  [[nodiscard]] Shape filter_shape(const Yaml& entry, std::size_t rank) const;
  /// Sets a layer's weights and bias. `shape` is the one that its filters must have.
  void fill(const Yaml& entry, const Shape& shape, CnnLayer& layer) const;
  /// Folds the batch normalisation called `module` into a layer with `outputs` maps.
  void fold(const Yaml& entry, const std::string& module, std::size_t outputs,
            CnnLayer& layer) const;

 private:
  [[nodiscard]] bool has(const std::string& tensor) const;
  [[nodiscard]] std::vector<float> read(const Yaml& entry, const std::string& tensor,
                                        const Shape& shape) const;

  std::optional<Checkpoint> checkpoint_;
  unsigned seed_;
};

}  // namespace esesim
