#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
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

/// A region of inputs, outputs or intermediate values that is never held whole. It has a stretch
/// for each round, which is cut into pieces. Pieces are numbered on through the rounds.
struct Flow {
  std::size_t memory = 0;
  Address address = 0;
  std::size_t rounds = 1;
  std::uint64_t round_bytes = 0;
  std::uint64_t piece_bytes = 0;  ///< The last piece of a round may be shorter.
  /// The first and the last of the program's loops that use it in a round.
  std::size_t first_loop = 0;
  std::size_t last_loop = 0;
  /// If false, the accelerator may go through a round's pieces backward, or more than once.
  bool in_order = true;
  /// For an input, this makes a piece when the accelerator reads it.
  std::function<std::vector<std::uint8_t>(std::size_t piece)> fill = nullptr;
  /// For an output, this is given each piece in turn, once the accelerator has written it.
  std::function<void(std::size_t piece, const std::vector<std::uint8_t>&)> drain = nullptr;
};

/// All that the host exchanges with the board. Regions never share an address, even in different
/// memories, so every port of an accelerator can also be bound to one memory.
struct MemoryImage {
  Address program = 0;          ///< for the accelerator's program register
  std::vector<Region> model;    ///< loaded once
  std::vector<Region> inputs;   ///< written before the start
  std::vector<Region> outputs;  ///< read after the interrupt
  Address end = 0;              ///< of the last region, with its padding
  std::vector<Region> scratch;  ///< what the accelerator stores for itself, and loads again

  /// If this is set, these flows stand in for the bytes of `inputs` and `outputs`, whose transfers
  /// are only timed. A run without values has none.
  std::optional<std::vector<Flow>> flows;
  /// Whether the inputs and outputs may be more than the memories hold.
  bool may_outgrow_memory = false;

  /// Takes the next `size` bytes, from one multiple of `alignment` to another. The padding keeps a
  /// read that the DMA widens to an aligned block inside the image.
  Address allocate(std::uint64_t size, std::uint64_t alignment) {
    const Address start = round_up(end, alignment);
    end = round_up(start + size, alignment);
    return start;
  }
};

}  // namespace esesim
