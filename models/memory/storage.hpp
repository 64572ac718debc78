#pragma once

#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "common/types.hpp"

namespace esesim {

/// The bytes of a memory. Only pages that hold something take space; the rest read as zero.
class Storage {
 public:
  void read(Address address, std::span<std::uint8_t> bytes) const;
  void write(Address address, std::span<const std::uint8_t> bytes);

 private:
  static constexpr std::size_t page_bytes = std::size_t{1} << 18U;
  std::unordered_map<Address, std::vector<std::uint8_t>> pages_;
};

}  // namespace esesim
