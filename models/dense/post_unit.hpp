#pragma once

#include <deque>
#include <optional>

#include "dense/post_arithmetic.hpp"
#include "memory/dma.hpp"

namespace esesim::dense {

/// Empties a half of the output buffer through `PostArithmetic`. It reads `post_lanes` values a
/// cycle, and stores results on chip, or in DRAM at the rate of the write ports. In a pipeline it
/// first waits for room in the row buffer.
class PostUnit : public Unit {
 public:
  PostUnit(const sc_core::sc_module_name& name, const Clock& clock, const Setup& setup,
           Initiator& memory);

  Port<Register<Order>> order{"order"};
  Port<Register<std::uint64_t>> finished_orders{"finished_orders"};
  Port<Barrier> finished{"finished"};
  Port<Fifo<Results>> results{"results"};
  Port<Fifo<Write>> writes{"writes"};
  Port<Register<std::uint64_t>> completed_writes{"completed_writes"};
  RowPort output_rows{"output_rows"};

  [[nodiscard]] std::uint32_t images_done() const { return images_done_; }
  [[nodiscard]] std::string waiting_for() const override;
  [[nodiscard]] Probes probes() const override;

 private:
  /// A tile whose writes have all been sent.
  struct Sent {
    std::uint64_t writes;
    Step step;
  };

  void end_of_elaboration() override;
  Activity tick() override;
  bool take_tile();
  void store();
  bool retire();
  [[nodiscard]] std::uint64_t row_count(const Step& step, std::uint64_t row) const;

  const Setup& setup_;
  Initiator& memory_;
  std::uint64_t burst_bytes_;  ///< of the DMA's longest request
  PostArithmetic arithmetic_;

  bool storing_ = false;
  bool direct_ = false;  ///< past the DMA
  std::optional<Cycle> blocked_since_;
  std::vector<std::uint8_t> bytes_;
  std::vector<Run> runs_;
  std::size_t run_ = 0;
  std::uint64_t stored_bytes_ = 0;
  double bytes_per_cycle_ = 0;
  double credit_bytes_ = 0;
  std::uint64_t writes_ = 0;
  std::deque<Sent> sent_;
  std::uint32_t images_done_ = 0;

  Counter saturations_{*this, "saturations", "values"};
  /// By image, the cycle in which its last result landed.
  CounterList image_ends_{*this, "image_ends", "cycle", Merge::maximum};
  // These count by pass.
  CounterList post_cycles_{*this, "post_cycles", "cycles"};
  CounterList written_bytes_{*this, "written_bytes", "bytes off the chip"};
  /// The unit had a tile, but the row buffer had no room for it.
  CounterList back_pressure_{*this, "stalls.fifo_full", "cycles"};
};

}  // namespace esesim::dense
