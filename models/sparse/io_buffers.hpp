#pragma once

#include "memory/dma.hpp"
#include "memory/stream_buffer.hpp"
#include "sparse/channel_memories.hpp"
#include "sparse/command.hpp"

namespace esesim::sparse {

/// The input buffer. The DMA fills one half ahead of time; once a phase's inputs are there, the
/// halves swap and the channels see them. It also clears their state at the start of a round.
class InputBuffer : public CommandedUnit {
 public:
  InputBuffer(const sc_core::sc_module_name& name, const Clock& clock, const Setup& setup);

  Port<StreamBuffer> inputs{"inputs"};
  sc_core::sc_port<VectorMemory, 0> channels{"channels"};
  Port<Barrier> finished{"finished"};

  [[nodiscard]] std::string waiting_for() const override {
    return busy() ? "input from memory" : "";
  }

 private:
  bool begin(const Command& command) override;
  Activity step(const Command& command) override;

  std::size_t channel_count_;
  std::uint64_t word_bytes_;
  /// The byte of the input stream at which this phase starts, and the one at which it ends.
  std::uint64_t position_ = 0;
  std::uint64_t needed_ = 0;
  std::vector<Value> staging_;
};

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
  bool begin(const Command& command) override;
  Activity step(const Command& command) override;

  std::size_t channel_count_;
  bool instant_;
  std::size_t stored_ = 0;
  std::vector<Value> staging_;
  /// For each loop, the time between the last writes of its steps.
  Intervals step_writes_{*this, "step_writes"};
};

}  // namespace esesim::sparse
