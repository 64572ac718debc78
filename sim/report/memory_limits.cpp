#include "report/memory_limits.hpp"

#include <algorithm>
#include <cmath>

#include "memory/aligned_block.hpp"

namespace esesim {
namespace {

/// The value as text, or nothing if it is past the key's range.
std::string up_to(std::uint64_t value, std::uint64_t max) {
  return value <= max ? std::to_string(value) : "";
}

}  // namespace

MemoryLimits::MemoryLimits(const Design& design, const BoardResult& board) {
  const DramSpec dram = dram_spec(design.dram);
  const DmaParams& port = design.port;
  const double cycles_per_ns = design.clock_mhz / 1e3;
  const double word = port.word_bytes();
  const double bus = dram.peak_gbs() / cycles_per_ns;
  const auto burst_words = static_cast<unsigned>(longest_block(port) / port.word_bytes());
  const double transaction = burst_words * word;
  const double burst_use = std::min(1.0, transaction / dram.burst_bytes);
  const double access_cycles = dram.access_ns() * cycles_per_ns;
  constexpr double handshake_cycles = 3;
  latency_cycles_ = access_cycles + design.dram.jitter_ns * cycles_per_ns + handshake_cycles;

  for (const MemoryStats& memory : board.memories) {
    bytes_ = std::max(bytes_, static_cast<double>(memory.bytes) * burst_use);
  }
  busy_share_ = bytes_ / std::min(word, bus * burst_use) / static_cast<double>(board.cycles);

  add(word, "memory.port_bits", up_to(2 * std::uint64_t{port.port_bits}, 16'384), 2);
  if (burst_use < 1) {
    const auto filling = static_cast<unsigned>(dram.burst_bytes / word);
    add(bus * burst_use, "memory.burst_words", std::to_string(filling), 1 / burst_use);
    add(port.fifo_words < filling ? bus * burst_use : bus, "memory.fifo_words",
        port.fifo_words < filling ? std::to_string(4 * filling) : "", 1 / burst_use);
  } else {
    add(bus, "memory.bus_bits", up_to(2 * std::uint64_t{design.dram.bus_bits}, 1024), 2);
    if (transaction < 2 * dram.burst_bytes) {
      add(bus, "memory.burst_words", std::to_string(2 * burst_words), 2);  // to fill a wider bus
    }
  }

  // A transaction holds its place until the bus has moved all of it and the port has passed it on.
  const double moving = transaction / bus + burst_words;
  const double in_flight = std::floor(static_cast<double>(port.fifo_words) / burst_words) *
                           transaction / (latency_cycles_ + moving);
  constexpr unsigned usual_burst_words = DmaParams().burst_words;
  if (burst_words > usual_burst_words && moving > latency_cycles_) {
    add(in_flight, "memory.burst_words", std::to_string(usual_burst_words), 2);
  } else {
    add(in_flight, "memory.fifo_words", up_to(4 * std::uint64_t{port.fifo_words}, 65'536), 4);
  }
  add(design.dram.queue_depth * transaction / access_cycles * 2, "memory.queue_depth",
      up_to(4 * std::uint64_t{design.dram.queue_depth}, 1024), 4);
}

void MemoryLimits::add(double bytes_per_cycle, std::string key, std::string value, double factor) {
  limits_.push_back({bytes_per_cycle, std::move(key), std::move(value), factor});
}

void MemoryLimits::add_buffer(double half_bytes, std::string key, unsigned size) {
  add(half_bytes / latency_cycles_, std::move(key), up_to(4 * std::uint64_t{size}, 65'536), 4);
}

double MemoryLimits::bytes_per_cycle() const {
  return std::ranges::min(limits_, {}, &Limit::bytes_per_cycle).bytes_per_cycle;
}

Remedy MemoryLimits::remedy(double waited_cycles) const {
  constexpr double close = 1.5;  // a cap this near the lowest would be the next
  const double lowest = bytes_per_cycle();
  double raised = HUGE_VAL;
  Remedy remedy;
  for (const Limit& limit : limits_) {
    const bool raises = limit.bytes_per_cycle < close * lowest && !limit.value.empty();
    if (raises) {
      remedy.add(limit.key, limit.value);
    }
    raised = std::min(raised, limit.bytes_per_cycle * (raises ? limit.factor : 1));
  }
  remedy.saved_cycles = std::min(waited_cycles, bytes_ / lowest) * (1 - lowest / raised);
  return remedy;
}

}  // namespace esesim
