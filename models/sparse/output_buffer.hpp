#pragma once

#include "memory/dma.hpp"
#include "sparse/channel_memories.hpp"
#include "sparse/command.hpp"

namespace esesim::sparse {

/// The output buffer. It takes a phase's results from all channels, one vector a cycle, as soon as
/// one of its halves is free; the DMA writes them while the next phases run.
class OutputBuffer : public CommandedUnit {
 public:
  OutputBuffer(const sc_core::sc_module_name& name, const Clock& clock, const Setup& setup);

  sc_core::sc_port<VectorMemory, 0> channels{"channels"};
  sc_core::sc_port<Fifo<Write>, memory_ports> writes{"writes"};
  Port<Barrier> finished{"finished"};

  [[nodiscard]] std::string waiting_for() const override {
    return busy() ? "the DMA to empty a half" : "";
  }

 private:
  bool begin(const Command& order) override;
  Activity step(const Command& order) override;

  std::size_t channel_count_;
  bool instant_;
  std::size_t stored_ = 0;
  std::vector<Value> staging_;
  /// By loop, between the last writes of its steps.
  Intervals step_writes_{*this, "step_writes"};
};

}  // namespace esesim::sparse
