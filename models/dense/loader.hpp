#pragma once

#include <optional>

#include "common/fifo.hpp"
#include "dense/buffers.hpp"
#include "memory/initiator.hpp"
#include "memory/stream_buffer.hpp"

namespace esesim::dense {

/// Fills the free half of the input and weight buffers, step by step. Data from DRAM comes through
/// the DMA's stream at the rate of the read ports; what is on chip takes one cycle.
class Loader : public Unit {
 public:
  Loader(const sc_core::sc_module_name& name, const Clock& clock, const Setup& setup,
         const StageShape& shape, Initiator& memory);

  Port<Register<Command>> command{"command"};
  Port<StreamBuffer> stream{"stream"};
  Port<Fifo<Operands>> operands{"operands"};
  RowPort input_rows{"input_rows"};
  RowPort residual_rows{"residual_rows"};

  [[nodiscard]] std::string waiting_for() const override;
  [[nodiscard]] Probes probes() const override;

 private:
  /// One run of memory that a step reads. Its weights come first, then its inputs and its residual.
  struct Fetch {
    ByteRun run;
    bool on_chip = false;
  };

  void end_of_elaboration() override;
  Activity tick() override;
  void take_command();
  void list_fetches(const Step& step, std::vector<Fetch>& fetches);
  std::optional<Segment> next_segment();
  [[nodiscard]] bool rows_ready() const;
  void begin_step();
  bool receive();
  void unpack(Operands& half) const;
  void end_step();

  const Setup& setup_;
  StageShape shape_;
  Initiator& memory_;
  Command command_;
  Steps steps_;
  std::vector<ByteRun> runs_;

  // The DMA's own address generator, which runs ahead.
  Steps ahead_;
  std::vector<Fetch> ahead_fetches_;
  std::size_t ahead_index_ = 0;

  bool loading_ = false;
  Cycle loading_since_ = 0;
  std::vector<Fetch> fetches_;
  std::size_t index_ = 0;
  std::vector<std::uint8_t> bytes_;
  std::uint64_t received_ = 0;
  std::uint64_t position_ = 0;  ///< The next byte of the DMA's stream.
  /// The bytes that the read ports may still move. Fractions carry over to the next cycle.
  double credit_bytes_ = 0;

  // These count by pass.
  CounterList load_cycles_{*this, "load_cycles", "cycles"};
  CounterList read_bytes_{*this, "read_bytes", "bytes from off the chip"};
};

}  // namespace esesim::dense
