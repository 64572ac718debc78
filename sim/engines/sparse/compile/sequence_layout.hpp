#pragma once

#include <vector>

#include "compile/memory_image.hpp"
#include "workload/interface.hpp"

namespace esesim {

/// A sequence in memory is [round][element][channel]. Streams go to channels in order, in as many
/// rounds as they need; a channel with no stream has zeros.
struct SequenceLayout {
  std::size_t streams = 1;
  std::size_t channels = 1;

  [[nodiscard]] std::size_t rounds() const { return ceil_div(streams, channels); }
  [[nodiscard]] std::uint64_t element_bytes() const { return channels * sizeof(Value); }

  /// From and to [element][stream].
  [[nodiscard]] std::vector<std::uint8_t> pack(const std::vector<Value>& values) const;
  [[nodiscard]] std::vector<Value> unpack(const std::vector<std::uint8_t>& bytes) const;
};

}  // namespace esesim
