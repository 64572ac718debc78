#include "sparse/sparse_accelerator.hpp"

#include "sparse/channel.hpp"
#include "sparse/io_buffers.hpp"
#include "sparse/scheduler.hpp"

namespace esesim::sparse {

/// The units, and the links between them.
///
/// Unless they skip zeros, all channels do the same in every cycle, on different values: they share
/// the weight stream, and start and end each phase behind one barrier. They are then folded, which
/// means that one module simulates them all.
class SparseAccelerator::Parts {
  std::size_t modules_;
  // In hardware every channel has its own copy of the first two, with the same contents.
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

 public:
  Scheduler scheduler;

  Parts(SparseAccelerator& whole, const Setup& setup)
      : modules_(setup.fold && !setup.params.skip_zeros ? 1 : setup.params.channels),
        weights_("weight_buffer", modules_, setup.port.word_bytes()),
        pointers_("pointer_buffer", modules_, setup.port.word_bytes()),
        code_("program_buffer", 1, setup.port.word_bytes()),
        constants_("constant_buffer", 1, setup.port.word_bytes()),
        inputs_("input_halves", 1, setup.port.word_bytes()),
        scheduler("scheduler", whole.clock(), setup, whole.control(), modules_),
        input_buffer_("input_buffer", whole.clock(), setup),
        output_buffer_("output_buffer", whole.clock(), setup) {
    wire_memory_ports({&whole.add_port(setup.port), &whole.add_port(setup.port)});
    wire_scheduler();
    for (std::size_t index = 0; index < modules_; ++index) {
      add_channel(whole.clock(), setup, {index, setup.params.channels / modules_});
    }
  }

 private:
  void wire_memory_ports(const std::array<Dma*, memory_ports>& dmas) {
    dmas[weight_port]->serve(weights_);
    for (StreamBuffer* stream : {&code_, &inputs_, &pointers_, &constants_}) {
      dmas[vector_port]->serve(*stream);
    }
    for (Dma* dma : dmas) {
      output_buffer_.writes(dma->writes);
      scheduler.completed_writes(dma->completed_writes);
      scheduler.quiet(dma->quiet);
    }
  }

  void wire_scheduler() {
    scheduler.code(code_);
    scheduler.weights(weights_);
    scheduler.pointers(pointers_);
    scheduler.constants(constants_);
    scheduler.inputs(inputs_);
    scheduler.load(load_);
    scheduler.launch(launch_);
    scheduler.store(store_);
    scheduler.transfer_finished(transfer_finished_);
    scheduler.matrix_finished(matrix_finished_);
    scheduler.vector_finished(vector_finished_);

    input_buffer_.command_in(load_);
    input_buffer_.inputs(inputs_);
    input_buffer_.finished(transfer_finished_);
    output_buffer_.command_in(store_);
    output_buffer_.finished(transfer_finished_);
  }

  void add_channel(const Clock& clock, const Setup& setup, const Slice& slice) {
    const std::string name = "channel" + std::to_string(slice.index);
    Channel& channel =
        *channels_.emplace_back(std::make_unique<Channel>(name.c_str(), clock, setup, slice));
    channel.command_in(launch_);
    channel.weights(weights_);
    channel.pointers(pointers_);
    channel.matrix_finished(matrix_finished_);
    channel.vector_finished(vector_finished_);
    input_buffer_.channels(channel.vectors);
    output_buffer_.channels(channel.vectors);
  }

  InputBuffer input_buffer_;
  OutputBuffer output_buffer_;
  std::vector<std::unique_ptr<Channel>> channels_;
};

SparseAccelerator::SparseAccelerator(const sc_core::sc_module_name& name, const Setup& setup)
    : Accelerator(name, setup.clock_mhz), parts_(std::make_unique<Parts>(*this, setup)) {
  const auto add_register = [this](const std::string& statistic) {
    control().add_counter([=, this] { return statistics()[statistic]; });
  };
  for (const std::string_view state : pe_state_names) {
    add_register("pe_cycles." + std::string(state));
  }
  add_register("stalls.fifo_full");
  add_register("saturations");
}

SparseAccelerator::~SparseAccelerator() = default;

Statistics SparseAccelerator::statistics() {
  return collect_statistics(*this, parts_->scheduler.end_cycle());
}

double SparseAccelerator::progress() const { return parts_->scheduler.progress(); }

void SparseAccelerator::name_states(std::vector<std::string> names) {
  parts_->scheduler.name_states(std::move(names));
}

}  // namespace esesim::sparse
