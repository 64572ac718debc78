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

  void add_counters(ChannelCounters& total) const;
  [[nodiscard]] std::string waiting_for() const override;
  [[nodiscard]] Probes probes() const override;

 private:
  bool begin(const Command& order) override;
  Activity step(const Command& order) override;
  void broadcast(const Command& order, std::uint32_t column);

  std::size_t pes_;
  Slice slice_;
  bool skips_zeros_;
  ActFifos::Tag last_;
  std::uint64_t broadcasts_ = 0;
  Cycle fifo_full_ = 0;
  std::vector<Cycle> last_fifo_full_;  ///< by phase
  Pulse push_;
  Pulse stall_;
};

}  // namespace esesim::sparse
