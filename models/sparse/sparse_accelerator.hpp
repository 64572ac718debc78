#pragma once

#include <memory>
#include <vector>

#include "sparse/channel.hpp"
#include "sparse/input_buffer.hpp"
#include "sparse/output_buffer.hpp"
#include "sparse/scheduler.hpp"
#include "system/accelerator.hpp"

namespace esesim::sparse {

/// ESE or EIE, whole: the scheduler, the channels, the buffers that they share, and two memory
/// ports. After the common registers come eight counters: the PE-cycles in each `PeState`, the
/// cycles in which a full FIFO held a broadcast back, and the saturations.
class SparseAccelerator : public Accelerator {
 public:
  SparseAccelerator(const sc_core::sc_module_name& name, const Setup& setup);

  /// What the units have counted since reset. Call it between runs.
  Statistics statistics() { return collect_statistics(*this, scheduler_.end_cycle()); }
  [[nodiscard]] double progress() const override { return scheduler_.progress(); }
  /// Names for the program's state numbers, for waveforms.
  void name_states(std::vector<std::string> names) { scheduler_.name_states(std::move(names)); }

 private:
  void wire_memory_ports(const DmaParams& params);
  void wire_scheduler();
  void add_channel(const Setup& setup, const Slice& slice);

  std::size_t modules_;
  // Every channel has its own copy of the first two in hardware, with the same contents.
  StreamBuffer weights_;
  StreamBuffer pointers_;
  StreamBuffer code_;
  StreamBuffer constants_;
  StreamBuffer inputs_;
  Register<Command> load_{"load"};
  Register<Command> launch_{"launch"};
  Register<Command> store_{"store"};
  Barrier transfer_finished_{"transfer_finished"};
  Barrier matrix_finished_{"matrix_finished"};
  Barrier vector_finished_{"vector_finished"};
  Scheduler scheduler_;
  InputBuffer input_buffer_;
  OutputBuffer output_buffer_;
  std::vector<std::unique_ptr<Channel>> channels_;
};

}  // namespace esesim::sparse
