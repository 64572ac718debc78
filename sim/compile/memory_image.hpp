#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "common/types.hpp"

namespace esesim {

/// Bytes at an address of one of the board's memories.
struct Region {
  std::string name;
  std::size_t memory = 0;
  Address address = 0;
  std::uint64_t size = 0;
  std::vector<std::uint8_t> bytes = {};  ///< empty where the host has nothing to write
};

/// All that the host exchanges with the board. Regions never share an address, even in different
/// memories, so every port of an accelerator can also be bound to one memory.
struct MemoryImage {
  Address program = 0;          ///< for the accelerator's program register
  std::vector<Region> model;    ///< loaded once
  std::vector<Region> inputs;   ///< written before the start
  std::vector<Region> outputs;  ///< read after the interrupt
  Address end = 0;              ///< of the last region, with its padding

  /// Takes the next `size` bytes, from one multiple of `alignment` to another. The padding keeps a
  /// read that the DMA widens to an aligned block inside the image.
  Address allocate(std::uint64_t size, std::uint64_t alignment) {
    const Address start = round_up(end, alignment);
    end = round_up(start + size, alignment);
    return start;
  }
};

}  // namespace esesim
