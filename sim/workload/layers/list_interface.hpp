#pragma once

#include "workload/interface.hpp"
#include "workload/layers/flow.hpp"

namespace esesim {

/// The arrays of a layer list: streams in and out, recurrent states in PyTorch's shapes, and the
/// layers at either end that the host computes.
class ListInterface : public Interface {
 public:
  enum class Ending : std::uint8_t { none, softmax, log_softmax };

  double density = 1;              ///< of synthetic input
  std::optional<Array> embedding;  ///< with it, the input is row numbers of this table
  Ending ending = Ending::none;
  std::vector<StateSlice> states;  ///< the network's last sequences

  [[nodiscard]] Stimulus accept(const Network& network, Arrays arrays,
                                std::optional<std::size_t> steps) const override;
  [[nodiscard]] Stimulus synthesise(const Network& network, std::size_t channels,
                                    std::optional<std::size_t> steps, unsigned seed) const override;
  [[nodiscard]] Arrays present(const Network& network, const Stimulus& stimulus,
                               SequenceValues<float> outputs) const override;

 private:
  /// The sequences of each array of initial or of final state.
  [[nodiscard]] std::map<std::string, std::vector<std::size_t>> state_arrays(
      const Network& network, Sequence::Role role) const;
  /// All that `StreamInterface` needs of a network, less its states.
  [[nodiscard]] Network streams_of(const Network& network) const;
};

}  // namespace esesim
