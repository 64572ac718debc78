#pragma once

#include "workload/images.hpp"
#include "workload/interface.hpp"
#include "workload/lowering/map_layout.hpp"

namespace esesim {

/// A lowered CNN's inputs and outputs. Each image is a stream of one step. The network's sequences
/// start with one for each input, in its map's layout, and one for each output, with no border.
class ImageInterface : public Interface {
 public:
  explicit ImageInterface(Cnn cnn) : cnn_(std::move(cnn)), layouts_(map_layouts(cnn_)) {}

  [[nodiscard]] Stimulus accept(const Network& network, Arrays arrays,
                                std::optional<std::size_t> steps) const override;
  [[nodiscard]] Stimulus synthesise(const Network& network, std::size_t channels,
                                    std::optional<std::size_t> steps, unsigned seed) const override;
  [[nodiscard]] Arrays present(const Network& network, const Stimulus& stimulus,
                               SequenceValues<float> outputs) const override;

 private:
  [[nodiscard]] Stimulus lay_out(const Network& network, Images images) const;

  Cnn cnn_;
  std::vector<MapLayout> layouts_;
};

}  // namespace esesim
