#pragma once

#include "sparse/act_fifos.hpp"
#include "sparse/nonzero_detect.hpp"

namespace esesim::sparse {

/// ActQueue: broadcasts one activation a cycle to the FIFOs of all PEs, or to none if any is full.
/// It takes every element of the product's vector in turn or, with `nonzeros` bound, those that
/// the detector names. A broadcast shows in the FIFOs in the next cycle.
class ActQueue : public CommandedUnit {
 public:
  ActQueue(const sc_core::sc_module_name& name, const Clock& clock, const Params& params,
           const Slice& slice);

  Port<VectorMemory> vectors{"vectors"};
  sc_core::sc_port<Fifo<Nonzero>, 1, sc_core::SC_ZERO_OR_MORE_BOUND> nonzeros{"nonzeros"};
  Port<ActFifos> fifos{"fifos"};

  [[nodiscard]] std::string waiting_for() const override;
  [[nodiscard]] Probes probes() const override;

 private:
  bool begin(const Command& command) override;
  Activity step(const Command& command) override;
  void broadcast(const Command& command, std::uint32_t column);

  std::size_t pes_;
  Slice slice_;
  bool skips_zeros_;
  ActFifos::Tag last_;
  Cycle product_fifo_full_ = 0;
  Pulse push_;
  Pulse stall_;

  Counter broadcasts_{*this, "activity.broadcasts", "broadcasts"};
  /// The cycles in which a full FIFO held a broadcast back.
  Counter fifo_full_{*this, "stalls.fifo_full", "cycles"};
  /// For each phase, the cycles of `fifo_full_` in its last run.
  CounterList last_fifo_full_{*this, "last_fifo_full", "cycles", Merge::first};
};

}  // namespace esesim::sparse
