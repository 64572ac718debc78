// A small virtual platform: a processor, a memory of its own, and the ESE accelerator.
#include <tlm_utils/simple_initiator_socket.h>
#include <tlm_utils/simple_target_socket.h>

#include <iostream>

#include "compile/fixed_reference.hpp"
#include "compile/sparse_compiler.hpp"
#include "config/design_file.hpp"
#include "sparse/sparse_accelerator.hpp"
#include "workload/workload.hpp"

namespace {

/// Any base-protocol target will do. This one takes 10 ns an access, and serves both ports.
class Ram : public sc_core::sc_module {
 public:
  Ram(const sc_core::sc_module_name& name, std::size_t size) : sc_module(name), bytes(size) {
    for (auto& socket : sockets) {
      socket.register_b_transport(this, &Ram::transport);
    }
  }

  std::array<tlm_utils::simple_target_socket<Ram>, 2> sockets;
  std::vector<std::uint8_t> bytes;

 private:
  void transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) {
    std::uint8_t* place = &bytes.at(payload.get_address());
    if (payload.is_read()) {
      std::copy_n(place, payload.get_data_length(), payload.get_data_ptr());
    } else {
      std::copy_n(payload.get_data_ptr(), payload.get_data_length(), place);
    }
    delay += sc_core::sc_time(10, sc_core::SC_NS);
    payload.set_response_status(tlm::TLM_OK_RESPONSE);
  }
};

/// Starts the program, waits for the interrupt, and reads the cycle count.
class Processor : public sc_core::sc_module {
 public:
  SC_HAS_PROCESS(Processor);
  Processor(const sc_core::sc_module_name& name, esesim::Address program)
      : sc_module(name), program_(program) {
    SC_THREAD(run);
  }

  tlm_utils::simple_initiator_socket<Processor> bus{"bus"};
  sc_core::sc_in<bool> interrupt{"interrupt"};
  std::uint64_t cycles = 0;

 private:
  void run() {
    using esesim::Control;
    access(tlm::TLM_WRITE_COMMAND, Control::program_register, program_);
    access(tlm::TLM_WRITE_COMMAND, Control::start_register, 1);
    wait(interrupt.posedge_event());
    cycles = access(tlm::TLM_READ_COMMAND, Control::cycles_register, 0);
    access(tlm::TLM_WRITE_COMMAND, Control::status_register, Control::done);
  }

  std::uint64_t access(tlm::tlm_command command, esesim::Address address, std::uint64_t value) {
    tlm::tlm_generic_payload payload;
    esesim::prepare(payload, command, address,
                    {reinterpret_cast<std::uint8_t*>(&value), sizeof value});
    sc_core::sc_time delay;
    bus->b_transport(payload, delay);
    return value;
  }

  esesim::Address program_;
};

}  // namespace

int sc_main(int /*argc*/, char** /*argv*/) {
  // Compile two steps of the paper's layer, for four synthetic streams, into a memory image.
  const esesim::Design design = esesim::load_design("ese", {"channels=4"});
  const esesim::Workload workload = esesim::load_workload(design.workload, design.seed);
  const esesim::Stimulus stimulus =
      workload.interface->synthesise(workload.network, 4, 2, design.seed);
  const esesim::Compiled compiled = esesim::compile_sparse(workload.network, stimulus, design);
  esesim::MemoryImage image = compiled.executable.image;

  esesim::sparse::SparseAccelerator accelerator("accelerator", esesim::sparse_setup(design));
  Ram ram("ram", image.end);
  Processor processor("processor", image.program);
  sc_core::sc_signal<bool> interrupt("interrupt");
  processor.bus.bind(accelerator.registers());
  processor.interrupt.bind(interrupt);
  accelerator.interrupt().bind(interrupt);
  accelerator.port(0).bind(ram.sockets[0]);
  accelerator.port(1).bind(ram.sockets[1]);

  for (const auto* regions : {&image.model, &image.inputs}) {
    for (const esesim::Region& region : *regions) {
      std::ranges::copy(region.bytes, &ram.bytes[region.address]);
    }
  }
  sc_core::sc_start();
  for (esesim::Region& region : image.outputs) {
    const auto stored = std::span(ram.bytes).subspan(region.address, region.size);
    region.bytes.assign(stored.begin(), stored.end());
  }

  const esesim::FixedRun reference =
      esesim::run_fixed(compiled.network, compiled.quantised, compiled.inputs.values,
                        stimulus.streams, stimulus.steps);
  const bool same = compiled.read_outputs(image.outputs) == reference.outputs;
  std::cout << processor.cycles << " cycles; the outputs " << (same ? "are" : "are not")
            << " the reference's\n";
  return same ? 0 : 1;
}
