#include "engines/sparse/compile/sequence_layout.hpp"

#include "common/arrays.hpp"

namespace esesim {

std::vector<std::uint8_t> SequenceLayout::pack(const std::vector<Value>& values) const {
  const std::size_t elements = values.size() / streams;
  std::vector<std::uint8_t> bytes(rounds() * elements * element_bytes());
  for (std::size_t first = 0; first < streams; first += channels) {
    copy_rows(reinterpret_cast<const std::uint8_t*>(&values[first]), streams * sizeof(Value),
              &bytes[first * elements * sizeof(Value)], element_bytes(), elements,
              std::min(channels, streams - first) * sizeof(Value));
  }
  return bytes;
}

std::vector<Value> SequenceLayout::unpack(const std::vector<std::uint8_t>& bytes) const {
  const std::size_t elements = bytes.size() / (rounds() * element_bytes());
  std::vector<Value> values(elements * streams);
  for (std::size_t first = 0; first < streams; first += channels) {
    copy_rows(&bytes[first * elements * sizeof(Value)], element_bytes(),
              reinterpret_cast<std::uint8_t*>(&values[first]), streams * sizeof(Value), elements,
              std::min(channels, streams - first) * sizeof(Value));
  }
  return values;
}

}  // namespace esesim
