#pragma once

#include <memory>
#include <optional>

#include "graph/chunks.hpp"
#include "support/paged_array.hpp"

namespace esesim {

/// The host's memory in a run of several stages: the tensors of the plan's `flow`, for all streams
/// and steps. Large ones are paged. Chunks come and go as [step][stream][element].
///
/// A copy shares the values of the original, which is safe because a tensor is written only once.
class StageTensors {
 public:
  StageTensors(const Graph& flow, std::size_t streams, std::size_t steps);

  /// Makes room for a tensor that has so many steps.
  void create(std::size_t tensor, std::size_t steps);
  void write(std::size_t tensor, const Chunk& chunk, std::span<const float> values);
  /// A tensor with one step gives that for every step, and a constant for every stream too.
  [[nodiscard]] std::vector<float> read(const Views& views, const Chunk& chunk) const;
  void release(std::size_t tensor) { tensors_[tensor].values = nullptr; }

  /// Refuses if so many steps of an operand are not all finite, and names the node at fault.
  void require_finite(const Views& views, std::size_t steps) const;

  /// The steps of a computed tensor. Without a time axis, each step is a call of the whole graph.
  [[nodiscard]] std::size_t steps_if(bool timed) const { return timed || calls_ ? steps_ : 1; }
  /// Gives `visit` small chunks that cover so many steps of every stream. A step has `size` values.
  void cover(std::size_t steps, std::size_t size,
             const std::function<void(const Chunk&)>& visit) const;

  [[nodiscard]] std::size_t streams() const { return streams_; }

 private:
  struct Held {
    std::shared_ptr<PagedArray<float>> values;
    std::size_t steps = 1;
    bool finite = true;
  };

  /// A row is one step of one stream. Calls `visit(row in the tensor, row in the chunk, rows)` for
  /// the rows that lie together in both.
  template <class Visit>
  void each_run(const Held& held, const Chunk& chunk, const Visit& visit) const;
  [[nodiscard]] std::vector<float> fetch(const View& view, const Chunk& chunk) const;
  /// The first tensor of some operands that has a value that is not finite, constants apart.
  [[nodiscard]] std::optional<std::size_t> first_not_finite(std::span<const Views> operands) const;

  const Graph& flow_;
  std::size_t streams_;
  std::size_t steps_;
  bool calls_;
  std::vector<Held> tensors_;
};

}  // namespace esesim
