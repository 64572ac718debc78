#pragma once

#include "graph/loop_builder.hpp"

namespace esesim {

/// The outputs along one axis that a loop visits, and the places of each one's window that it
/// reads.
struct Band {
  WindowAxis window;
  std::size_t first = 0;
  std::size_t count = 0;
  std::size_t first_tap = 0;
  std::size_t taps = window.kernel;
};

/// A rectangle of output pixels, visited row by row.
struct Patch {
  Band rows;
  Band columns;

  [[nodiscard]] std::size_t pixels() const { return rows.count * columns.count; }
};

/// The sequences that hold a CNN's maps, and the loads and stores that walk over them.
class MapTraffic {
 public:
  MapTraffic(const Graph& cnn, LoopBuilder& builder);

  /// In a loop over `patch`, fills `window` with [row tap][column tap][channel] of `map`.
  View gather(std::size_t map, const Patch& patch, const View& window);
  /// In the same loop, stores `value` in each sequence that holds `map`. It may be several pixels.
  void scatter(std::size_t map, const Patch& patch, const View& value);

 private:
  struct Home {
    std::size_t sequence = 0;
    PixelLayout layout;
  };

  Home add_home(Sequence sequence, const PixelLayout& layout);

  LoopBuilder& builder_;
  std::vector<std::optional<Home>> sources_;  ///< where each map is loaded from
  std::vector<std::vector<Home>> targets_;    ///< where each map is stored
  std::size_t loads_ = 0;
};

}  // namespace esesim
