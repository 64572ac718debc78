#pragma once

#include <vector>

#include "common/arrays.hpp"
#include "common/types.hpp"

namespace esesim {

/// A sequence in memory is [round][element][channel]. Streams go to channels in order, in as many
/// rounds as they need; a channel with no stream has zeros.
struct SequenceLayout {
  std::size_t streams = 1;
  std::size_t channels = 1;

  [[nodiscard]] std::size_t rounds() const { return ceil_div(streams, channels); }
  [[nodiscard]] std::uint64_t element_bytes() const { return channels * sizeof(Value); }

  /// The bytes in memory of `values`, which are [element][stream].
  [[nodiscard]] std::vector<std::uint8_t> pack(const std::vector<Value>& values) const {
    const std::size_t elements = values.size() / streams;
    std::vector<std::uint8_t> bytes(rounds() * elements * element_bytes());
    for (std::size_t first = 0; first < streams; first += channels) {
      copy_rows(reinterpret_cast<const std::uint8_t*>(&values[first]), streams * sizeof(Value),
                &bytes[first * elements * sizeof(Value)], element_bytes(), elements,
                std::min(channels, streams - first) * sizeof(Value));
    }
    return bytes;
  }

  /// The reverse of `pack`.
  [[nodiscard]] std::vector<Value> unpack(const std::vector<std::uint8_t>& bytes) const {
    const std::size_t elements = bytes.size() / (rounds() * element_bytes());
    std::vector<Value> values(elements * streams);
    for (std::size_t first = 0; first < streams; first += channels) {
      copy_rows(&bytes[first * elements * sizeof(Value)], element_bytes(),
                reinterpret_cast<std::uint8_t*>(&values[first]), streams * sizeof(Value), elements,
                std::min(channels, streams - first) * sizeof(Value));
    }
    return values;
  }
};

}  // namespace esesim
