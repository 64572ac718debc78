#pragma once

#include <memory>

#include "sparse/act_queue.hpp"
#include "sparse/ptr_read.hpp"
#include "sparse/spmat_read.hpp"
#include "sparse/spmv.hpp"
#include "sparse/vector_unit.hpp"

namespace esesim::sparse {

/// A channel, wired as in the ESE paper's block diagram:
///
///     ActQueue -> PtrRead -> SpmatRead -> SpMV => result buffers
///     result buffers => Assemble -> ElemMul -> adder tree -> sigmoid/tanh -> ElemMul
///
/// One module can simulate several hardware channels that do the same in every cycle (`Slice`).
class Channel : public sc_core::sc_module {
 public:
  Channel(const sc_core::sc_module_name& name, const Clock& clock, const Setup& setup,
          const Slice& slice);

  Port<Register<Command>> command_in{"command"};
  Port<StreamBuffer> weights{"weights"};
  Port<StreamBuffer> pointers{"pointers"};
  Port<Barrier> matrix_finished{"matrix_finished"};
  Port<Barrier> vector_finished{"vector_finished"};

  /// The input and output buffers bind to this.
  VectorMemory vectors;

 private:
  ActFifos fifos_;
  IssuePipeline pipeline_;
  ResultBuffers results_;
  std::unique_ptr<Fifo<Nonzero>> nonzeros_;
  std::unique_ptr<NonzeroDetect> nonzero_detect_;
  ActQueue act_queue_;
  PtrRead ptr_read_;
  SpmatRead spmat_read_;
  Spmv spmv_;
  Assemble assemble_;
  ElemMul elem_mul0_;
  AdderTree adder_tree_;
  Activation activation_;
  ElemMul elem_mul1_;
};

}  // namespace esesim::sparse
