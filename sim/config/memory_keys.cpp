#include "config/keys.hpp"

namespace esesim {

std::vector<Key> memory_keys() {
  // clang-format off
  return {
      choice_key<MemoryModel>("memory.model", [](Design& d) -> auto& { return d.memory_model; },
                              {"ddr3", "ideal"}, "with ideal memory, data is always on hand"),
      choice_key<Ddr3Grade>("memory.grade", [](Design& d) -> auto& { return d.ddr3.grade; },
                            {"1066F", "1333H", "1600K"}, "DDR3 speed grade"),
      power_of_two_key("memory.bus_bits", [](Design& d) -> auto& { return d.ddr3.bus_bits; },
                       16, 1024, "data bus of each DDR3 memory"),
      power_of_two_key("memory.chip_gbit", [](Design& d) -> auto& { return d.ddr3.chip_gbit; },
                       1, 8, "density of a chip; sets capacity and tRFC"),
      power_of_two_key("memory.chip_bits", [](Design& d) -> auto& { return d.ddr3.chip_bits; },
                       8, 16, "width of a chip; sets page size, tRRD and tFAW"),
      integer_key("memory.queue_depth", [](Design& d) -> auto& { return d.ddr3.queue_depth; },
                  1, 1024, "requests in the controller's read queue, and in its write queue"),
      integer_key("memory.jitter_ns", [](Design& d) -> auto& { return d.ddr3.jitter_ns; },
                  0, 100'000, "random stalls: each response is late by up to this"),
      power_of_two_key("memory.port_bits", [](Design& d) -> auto& { return d.port.port_bits; },
                       16, 16'384, "a word; each port moves one a cycle, each way"),
      integer_key("memory.fifo_words", [](Design& d) -> auto& { return d.port.fifo_words; },
                  1, 65'536, "words in flight on a port, each way"),
      integer_key("memory.burst_words", [](Design& d) -> auto& { return d.port.burst_words; },
                  1, 4096, "in the DMA's longest transaction"),
      real_key("link.latency_us", [](Design& d) -> auto& { return d.link.latency_us; },
               0, 10'000, "of each transfer over the host's PCIe link"),
      real_key("link.bandwidth_gbs", [](Design& d) -> auto& { return d.link.bandwidth_gbs; },
               0.001, 1000, "of the host's PCIe link"),
  };
  // clang-format on
}

}  // namespace esesim
