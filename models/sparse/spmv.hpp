#pragma once

#include "sparse/act_fifos.hpp"
#include "sparse/channel_memories.hpp"
#include "sparse/command.hpp"

namespace esesim::sparse {

/// SpMV: a multiplier and an accumulator in each PE. An entry's product is in its row's sum three
/// cycles after it issued; the adder is bypassed, so entries for one row can follow each other.
/// It reports to the barrier when the product's last entry is written.
class Spmv : public CommandedUnit {
 public:
  Spmv(const sc_core::sc_module_name& name, const Clock& clock, const Setup& setup);

  Port<IssuePipeline> pipeline{"pipeline"};
  Port<ActFifos> fifos{"fifos"};
  Port<ResultBuffers> results{"results"};
  Port<Barrier> finished{"finished"};

  [[nodiscard]] std::string waiting_for() const override { return busy() ? "SpmatRead" : ""; }
  [[nodiscard]] Probes probes() const override;

 private:
  bool begin(const Command& command) override;
  Activity step(const Command& command) override;

  std::size_t pes_;
  bool values_;
  SumKernels kernels_ = sum_kernels();
  std::uint64_t cycle_ = 0;  ///< The cycles since the product began.
  std::size_t bank_ = 0;
  const Issue* written_ = nullptr;
  Pulse wrote_;
};

}  // namespace esesim::sparse
