#include "sparse/channel.hpp"

namespace esesim::sparse {

Channel::Channel(const sc_core::sc_module_name& name, const Clock& clock, const Setup& setup,
                 const Slice& slice)
    : sc_module(name),
      vectors("vector_memory", slice.width),
      fifos_("act_fifos", setup.params.pes, setup.params.fifo_depth, slice.width),
      pipeline_("issue_pipeline", setup.params.pes),
      results_("result_buffers", slice.width),
      act_queue_("act_queue", clock, setup.params, slice),
      ptr_read_("ptr_read", clock, setup.params, slice),
      spmat_read_("spmat_read", clock, setup.params, slice),
      spmv_("spmv", clock, setup),
      assemble_("assemble", clock, setup, slice),
      elem_mul0_("elem_mul0", clock, setup, slice, ChainStage::elem_mul0),
      adder_tree_("adder_tree", clock, setup, slice),
      activation_("activation", clock, setup, slice),
      elem_mul1_("elem_mul1", clock, setup, slice, ChainStage::elem_mul1) {
  if (setup.params.skip_zeros) {
    require(slice.width == 1, "channels that skip zeros cannot be folded");
    nonzeros_ = std::make_unique<Fifo<Nonzero>>("nonzeros", 2);
    nonzero_detect_ = std::make_unique<NonzeroDetect>("nonzero_detect", clock, setup.params);
    nonzero_detect_->command_in(command_in);
    nonzero_detect_->vectors(vectors);
    nonzero_detect_->nonzeros(*nonzeros_);
    act_queue_.nonzeros(*nonzeros_);
  }
  act_queue_.command_in(command_in);
  act_queue_.vectors(vectors);
  act_queue_.fifos(fifos_);

  ptr_read_.command_in(command_in);
  ptr_read_.pointers(pointers);
  ptr_read_.fifos(fifos_);

  spmat_read_.command_in(command_in);
  spmat_read_.weights(weights);
  spmat_read_.fifos(fifos_);
  spmat_read_.pipeline(pipeline_);

  spmv_.command_in(command_in);
  spmv_.pipeline(pipeline_);
  spmv_.fifos(fifos_);
  spmv_.results(results_);
  spmv_.finished(matrix_finished);

  assemble_.results(results_);
  const std::array<VectorUnit*, stages> chain = {&assemble_, &elem_mul0_, &adder_tree_,
                                                 &activation_, &elem_mul1_};
  for (VectorUnit* unit : chain) {
    unit->command_in(command_in);
    unit->vectors(vectors);
    unit->finished(vector_finished);
  }
}

}  // namespace esesim::sparse
