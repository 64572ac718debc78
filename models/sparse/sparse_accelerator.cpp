#include "sparse/sparse_accelerator.hpp"

namespace esesim::sparse {

// Without zero skipping, channels agree on every control signal in every cycle: they share the
// weight stream, and start and drain behind one barrier. One module can then carry them all.
SparseAccelerator::SparseAccelerator(const sc_core::sc_module_name& name, const Setup& setup)
    : Accelerator(name, setup.clock_mhz),
      modules_(setup.fold && !setup.params.skip_zeros ? 1 : setup.params.channels),
      weights_("weight_buffer", modules_, setup.port.word_bytes()),
      pointers_("pointer_buffer", modules_, setup.port.word_bytes()),
      code_("program_buffer", 1, setup.port.word_bytes()),
      constants_("constant_buffer", 1, setup.port.word_bytes()),
      inputs_("input_halves", 1, setup.port.word_bytes()),
      scheduler_("scheduler", clock(), setup, control(), modules_),
      input_buffer_("input_buffer", clock(), setup),
      output_buffer_("output_buffer", clock(), setup) {
  wire_memory_ports(setup.port);
  wire_scheduler();
  for (std::size_t index = 0; index < modules_; ++index) {
    add_channel(setup, {index, setup.params.channels / modules_});
  }
  const auto add_register = [this](const std::string& statistic) {
    control().add_counter([=, this] { return statistics()[statistic]; });
  };
  for (const std::string_view state : pe_state_names) {
    add_register("pe_cycles." + std::string(state));
  }
  add_register("stalls.fifo_full");
  add_register("saturations");
}

void SparseAccelerator::wire_memory_ports(const DmaParams& params) {
  const std::array<Dma*, memory_ports> dmas = {&add_port(params), &add_port(params)};
  dmas[weight_port]->serve(weights_);
  for (StreamBuffer* stream : {&code_, &inputs_, &pointers_, &constants_}) {
    dmas[vector_port]->serve(*stream);
  }
  for (Dma* dma : dmas) {
    output_buffer_.writes(dma->writes);
    scheduler_.completed_writes(dma->completed_writes);
    scheduler_.quiet(dma->quiet);
  }
}

void SparseAccelerator::wire_scheduler() {
  scheduler_.code(code_);
  scheduler_.weights(weights_);
  scheduler_.pointers(pointers_);
  scheduler_.constants(constants_);
  scheduler_.inputs(inputs_);
  scheduler_.load(load_);
  scheduler_.launch(launch_);
  scheduler_.store(store_);
  scheduler_.transfer_finished(transfer_finished_);
  scheduler_.matrix_finished(matrix_finished_);
  scheduler_.vector_finished(vector_finished_);

  input_buffer_.command(load_);
  input_buffer_.inputs(inputs_);
  input_buffer_.finished(transfer_finished_);
  output_buffer_.command(store_);
  output_buffer_.finished(transfer_finished_);
}

void SparseAccelerator::add_channel(const Setup& setup, const Slice& slice) {
  const std::string name = "channel" + std::to_string(slice.index);
  Channel& channel =
      *channels_.emplace_back(std::make_unique<Channel>(name.c_str(), clock(), setup, slice));
  channel.command(launch_);
  channel.weights(weights_);
  channel.pointers(pointers_);
  channel.matrix_finished(matrix_finished_);
  channel.vector_finished(vector_finished_);
  input_buffer_.channels(channel.vectors);
  output_buffer_.channels(channel.vectors);
}

}  // namespace esesim::sparse
