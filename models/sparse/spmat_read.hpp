#pragma once

#include <optional>

#include "memory/stream_buffer.hpp"
#include "sparse/act_fifos.hpp"
#include "sparse/command.hpp"

namespace esesim::sparse {

/// SpmatRead: each PE issues one entry a cycle of the column at the head of its FIFO, decodes it
/// to a weight and a row, and releases the FIFO place with the column's last entry. A column that
/// is empty for a PE costs it one cycle.
///
/// The weight buffer has two halves. The compiler cuts the stream into blocks that fit one half;
/// a block is handed back to the DMA when the slowest PE has left it.
class SpmatRead : public CommandedUnit {
 public:
  SpmatRead(const sc_core::sc_module_name& name, const Clock& clock, const Params& params,
            const Slice& slice);

  Port<StreamBuffer> weights{"weights"};
  Port<ActFifos> fifos{"fifos"};
  Port<IssuePipeline> pipeline{"pipeline"};

  /// PEs are idle from their last product until cycle `end`.
  void add_counters(ChannelCounters& total, Cycle end) const;
  [[nodiscard]] std::string waiting_for() const override;
  [[nodiscard]] Probes probes() const override;

 private:
  bool begin(const Command& order) override;
  Activity step(const Command& order) override;
  void sample_inputs(const Command& order);
  void empty_tallies();
  void release_weights(const Command& order, std::int32_t oldest);
  void finish(const Command& order);

  Params params_;
  Slice slice_;
  LaneKernels kernels_;
  Lanes address_, end_, row_, tick_, tally_, sram_row_;
  IssueLanes lanes_;
  std::uint64_t arrived_bytes_ = 0;

  // Of the running product.
  std::uint64_t cycle_ = 0;
  std::optional<std::uint64_t> first_issue_;
  IssueSummary issued_;

  ChannelCounters counters_;  ///< of one hardware channel, but for the work on real streams
  Cycle idle_since_ = 0;
  Pulse stepped_;
};

}  // namespace esesim::sparse
