#pragma once

#include <cstdint>

namespace esesim {

enum class Ddr3Grade : std::uint8_t { ddr3_1066f, ddr3_1333h, ddr3_1600k };

/// One rank of DDR3 chips and its controller.
struct Ddr3Params {
  Ddr3Grade grade = Ddr3Grade::ddr3_1600k;
  unsigned bus_bits = 64;
  unsigned chip_gbit = 4;
  unsigned chip_bits = 8;
  unsigned queue_depth = 32;  ///< for reads, and again for writes
  unsigned jitter_ns = 0;     ///< each response is late by a random time up to this
  unsigned jitter_seed = 1;

  [[nodiscard]] std::uint64_t capacity_bytes() const {
    return (std::uint64_t{bus_bits / chip_bits} * chip_gbit) << 27U;
  }
};

/// The accelerator's side of one memory.
struct DmaParams {
  unsigned port_bits = 512;   ///< one word a cycle in each direction; a power of two
  unsigned fifo_words = 256;  ///< words in flight in each direction
  unsigned burst_words = 16;  ///< the longest transaction

  [[nodiscard]] unsigned word_bytes() const { return port_bits / 8; }
};

struct HostLinkParams {
  double latency_us = 1.0;
  double bandwidth_gbs = 6.0;
};

}  // namespace esesim
