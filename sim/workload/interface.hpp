#pragma once

#include <cstdint>
#include <vector>

#include "support/array.hpp"
#include "workload/network.hpp"

namespace esesim {

/// For each sequence of a network, its values as [element][stream]; empty where not wanted.
template <class T>
using SequenceValues = std::vector<std::vector<T>>;

/// What a run feeds its network.
struct Stimulus {
  std::size_t streams = 1;
  std::size_t steps = 1;
  SequenceValues<float> inputs;
  bool has_stream_axis = true;  ///< outputs mirror the input's shape
  Shape image_axes = {};        ///< likewise, for a CNN
  bool has_step_axis = true;    ///< false for a lone vector
};

/// Turns users' arrays into a network's input sequences, and its output sequences back into arrays.
class Interface {
 public:
  virtual ~Interface() = default;

  /// Refuses shapes that do not fit. `steps`, if given, keeps only so many.
  [[nodiscard]] virtual Stimulus accept(const Network& network, Arrays arrays,
                                        std::optional<std::size_t> steps) const = 0;
  /// A stream for each of `channels`, seeded by its index.
  [[nodiscard]] virtual Stimulus synthesise(const Network& network, std::size_t channels,
                                            std::optional<std::size_t> steps,
                                            unsigned seed) const = 0;
  [[nodiscard]] virtual Arrays present(const Network& network, const Stimulus& stimulus,
                                       SequenceValues<float> outputs) const = 0;
};

/// Arrays are `[features]`, `[steps, features]` or `[streams, steps, features]`.
class StreamInterface : public Interface {
 public:
  /// `density` is the share of each synthetic step that is not zero.
  explicit StreamInterface(double density = 1) : density_(density) {}

  [[nodiscard]] Stimulus accept(const Network& network, Arrays arrays,
                                std::optional<std::size_t> steps) const override;
  [[nodiscard]] Stimulus synthesise(const Network& network, std::size_t channels,
                                    std::optional<std::size_t> steps, unsigned seed) const override;
  [[nodiscard]] Arrays present(const Network& network, const Stimulus& stimulus,
                               SequenceValues<float> outputs) const override;

 private:
  double density_;
};

/// Refuses a run whose sequences or vectors would be past the limits.
void check_run_size(const Network& network, std::size_t streams, std::size_t steps);

}  // namespace esesim
