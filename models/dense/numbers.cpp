#include "dense/numbers.hpp"

#include <cstring>

namespace esesim::dense {
namespace {

/// Calls `use` with a number of the type that is stored in so many bytes.
template <class Use>
void with_stored_type(unsigned bytes_each, const Use& use) {
  if (bytes_each == 1) {
    use(std::int8_t{});
  } else if (bytes_each == 2) {
    use(std::int16_t{});
  } else {
    use(float{});
  }
}

}  // namespace

void encode(std::span<const Operand> values, unsigned bytes_each, std::uint8_t* bytes) {
  with_stored_type(bytes_each, [=](auto stored) {
    for (std::size_t i = 0; i < values.size(); ++i) {
      stored = static_cast<decltype(stored)>(values[i]);
      std::memcpy(bytes + i * sizeof stored, &stored, sizeof stored);
    }
  });
}

void decode(const std::uint8_t* bytes, unsigned bytes_each, std::size_t count, Operand* values,
            std::size_t stride) {
  with_stored_type(bytes_each, [=](auto stored) {
    for (std::size_t i = 0; i < count; ++i) {
      std::memcpy(&stored, bytes + i * sizeof stored, sizeof stored);
      values[i * stride] = stored;
    }
  });
}

}  // namespace esesim::dense
