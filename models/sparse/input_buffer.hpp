#pragma once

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
  bool begin(const Command& order) override;
  Activity step(const Command& order) override;

  std::size_t channel_count_;
  std::uint64_t word_bytes_;
  std::uint64_t position_ = 0;
  std::uint64_t needed_ = 0;
  std::vector<Value> staging_;
};

}  // namespace esesim::sparse
