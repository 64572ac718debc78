#pragma once

#include "memory/stream_buffer.hpp"
#include "sparse/act_fifos.hpp"
#include "sparse/command.hpp"
#include "sparse/formats/csc/pe.hpp"

namespace esesim::sparse {

/// PtrRead: looks ahead in the FIFOs, one broadcast a cycle, and reads where that column starts
/// and ends in each PE. SpmatRead can use them in the next cycle. The pointer buffer has two
/// halves; one is handed back to the DMA when the look-ahead has left it.
class PtrRead : public CommandedUnit {
 public:
  PtrRead(const sc_core::sc_module_name& name, const Clock& clock, const Params& params,
          const Slice& slice);

  Port<StreamBuffer> pointers{"pointers"};
  Port<ActFifos> fifos{"fifos"};

  [[nodiscard]] std::string waiting_for() const override;
  [[nodiscard]] Probes probes() const override;

 private:
  bool begin(const Command& command) override;
  Activity step(const Command& command) override;
  bool look_ahead(const Command& command);
  void count_work(const std::int32_t* starts, const std::int32_t* ends);

  Params params_;
  Slice slice_;
  csc::Kernels kernels_ = csc::kernels(params_.fifo_depth);
  std::uint32_t half_end_ = 0;          ///< The stream row at which the buffer half in use ends.
  std::vector<std::uint32_t> pe_work_;  ///< The cycles that each PE needs for this product.
  Pulse read_;

  /// A read gives one PE both ends of a column.
  Counter reads_{*this, "activity.pointer_reads", "reads"};
  /// Over all products, the cycles that the PE with the most to do would need if it never waited.
  Counter busiest_pe_{*this, "busiest_pe", "cycles"};
};

}  // namespace esesim::sparse
