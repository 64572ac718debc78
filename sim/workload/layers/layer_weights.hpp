#pragma once

#include "graph/graph.hpp"
#include "support/yaml.hpp"
#include "workload/checkpoint/checkpoint.hpp"

namespace esesim {

/// An entry's flag under `key`, or `otherwise` if it has none.
bool flag_or(const Yaml& entry, std::string_view key, bool otherwise);
/// The same for a size, which is required if `otherwise` is 0.
std::size_t size_or(const Yaml& entry, std::string_view key, std::size_t otherwise = 0);

/// An item of a list of sizes, which a refusal calls `what`.
std::size_t listed_size(const Yaml& item, std::string_view what, std::int64_t low);

/// The weights of one entry of a layer list, under PyTorch's names: read from a checkpoint, or
/// synthetic if there is none.
class LayerWeights {
 public:
  LayerWeights(const Yaml& entry, std::string name, const Checkpoint* checkpoint, unsigned seed);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] bool trained() const { return checkpoint_ != nullptr; }
  [[nodiscard]] bool has(const std::string& tensor) const;

  /// A size that the entry gives under `key`, or that `tensor` has on `axis` once divided by
  /// `parts`. If both say, they must agree.
  [[nodiscard]] std::size_t size(const std::string& key, const std::string& tensor,
                                 std::size_t axis, std::size_t parts = 1) const;
  /// Whether the layer has an optional part: the checkpoint says, or else the entry's flag `key`.
  [[nodiscard]] bool option(const std::string& key, const std::string& tensor,
                            bool by_default) const;

  /// A tensor of stacked matrices, one for each label. `shape` is that of one matrix, whose
  /// columns are all its axes but the first.
  [[nodiscard]] std::vector<Matrix> matrices(const std::string& tensor,
                                             const std::vector<std::string>& labels,
                                             Shape shape) const;
  /// A tensor of `parts` stacked vectors. They are empty if the checkpoint lacks it.
  [[nodiscard]] std::vector<std::vector<float>> vectors(const std::string& tensor,
                                                        std::size_t parts, std::size_t size) const;

  /// What the batch normalisation called `module` does to so many channels.
  [[nodiscard]] Affine batch_norm(const std::string& module, std::size_t channels) const;
  /// The shape of a tensor that must have `rank` axes. It is empty for synthetic weights.
  [[nodiscard]] Shape trained_shape(const std::string& tensor, std::size_t rank) const;
  /// A tensor of the checkpoint, which must have this shape.
  [[nodiscard]] Array read(const std::string& tensor, const Shape& shape) const;

  /// A tensor's name with the layer's in front, as the checkpoint has it.
  [[nodiscard]] std::string full_name(const std::string& tensor) const;
  /// Refuses if the checkpoint has a tensor under the layer's name that no layer has read.
  void refuse_unused() const;

 private:
  [[noreturn]] void refuse_shape(const std::string& tensor, const Shape& shape) const;
  [[nodiscard]] std::string checked_name(const std::string& tensor, const Shape& shape) const;

  const Yaml& entry_;
  std::string name_;
  const Checkpoint* checkpoint_;
  unsigned seed_;
};

/// If the layers have read all of a checkpoint's filters, refuses a batch normalisation that they
/// left out, which would have changed the result. `place` is where the list names the checkpoint.
void refuse_forgotten_batch_norm(const Checkpoint& checkpoint, const Yaml& place);

}  // namespace esesim
