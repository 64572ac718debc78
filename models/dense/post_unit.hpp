#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "dense/buffers.hpp"
#include "memory/dma.hpp"

namespace esesim::dense {

/// The post unit's data path: bias, rescaling and activation, then any residual addition, then any
/// pooling, each with an activation of its own.
class PostArithmetic {
 public:
  /// The values to store for one map of a tile, as [row][column].
  std::span<const Operand> compute(const Command& command, const Results& tile, std::size_t map,
                                   std::uint64_t& saturations);

 private:
  /// Values that lie `column_step` apart in a row, and `row_step` apart in a column.
  struct Plane {
    const Operand* values;
    std::size_t row_step;
    std::size_t column_step;
  };
  /// Computes the outputs `out` into `exact_`. The first window starts at the plane's corner.
  void pool(Pooling kind, const Plane& plane, const Window& rows, const Window& columns,
            const Box& out);

  std::vector<Sum> exact_;
  std::vector<Operand> values_;
};

/// Empties a half of the output buffer through `PostArithmetic`. It reads `post_lanes` values a
/// cycle, and stores results on chip, or in DRAM at the rate of the write ports. In a pipeline it
/// first waits for room in the row buffer.
class PostUnit : public Unit {
 public:
  PostUnit(const sc_core::sc_module_name& name, const Clock& clock, const Setup& setup,
           Initiator& memory);

  Port<Register<Command>> command{"command"};
  Port<Register<std::uint64_t>> finished_commands{"finished_commands"};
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
  void retire();
  [[nodiscard]] std::uint64_t row_count(const Step& step, std::uint64_t row) const;

  const Setup& setup_;
  Initiator& memory_;
  std::uint64_t burst_bytes_;  ///< The size of the DMA's longest request.
  PostArithmetic arithmetic_;

  bool storing_ = false;
  bool direct_ = false;  ///< The results are stored without the DMA.
  std::optional<Cycle> blocked_since_;
  std::vector<std::uint8_t> bytes_;
  std::vector<ByteRun> runs_;
  std::size_t run_ = 0;
  std::uint64_t stored_bytes_ = 0;
  double bytes_per_cycle_ = 0;
  double credit_bytes_ = 0;
  std::uint64_t writes_ = 0;
  std::deque<Sent> sent_;
  std::uint32_t images_done_ = 0;

  Counter saturations_{*this, "saturations", "values"};
  /// For each image, the cycle in which its last result reached memory.
  CounterList image_ends_{*this, "image_ends", "cycle", Merge::maximum};
  // These count by pass.
  CounterList post_cycles_{*this, "post_cycles", "cycles"};
  CounterList written_bytes_{*this, "written_bytes", "bytes off the chip"};
  /// The unit had a tile, but the row buffer had no room for it.
  CounterList back_pressure_{*this, "stalls.fifo_full", "cycles"};
};

}  // namespace esesim::dense
