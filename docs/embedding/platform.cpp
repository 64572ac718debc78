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

/// Any base-protocol target will do. This one takes 10 ns an access, and has a socket for each of
/// the accelerator's ports and one for the processor.
class Ram : public sc_core::sc_module {
 public:
  Ram(const sc_core::sc_module_name& name, std::size_t size) : sc_module(name), bytes_(size) {
    for (auto& socket : sockets) {
      socket.register_b_transport(this, &Ram::transport);
      socket.register_transport_dbg(this, &Ram::access);
    }
  }

  std::array<tlm_utils::simple_target_socket<Ram>, 3> sockets;

 private:
  unsigned access(tlm::tlm_generic_payload& payload) {
    std::uint8_t* place = &bytes_.at(payload.get_address());
    if (payload.is_read()) {
      std::copy_n(place, payload.get_data_length(), payload.get_data_ptr());
    } else {
      std::copy_n(payload.get_data_ptr(), payload.get_data_length(), place);
    }
    return payload.get_data_length();
  }

  void transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) {
    access(payload);
    delay += sc_core::sc_time(10, sc_core::SC_NS);
    payload.set_response_status(tlm::TLM_OK_RESPONSE);
  }

  std::vector<std::uint8_t> bytes_;
};

/// Loads the image, starts its program, waits for the interrupt, and reads the results.
class Processor : public sc_core::sc_module {
 public:
  SC_HAS_PROCESS(Processor);
  Processor(const sc_core::sc_module_name& name, esesim::MemoryImage& image)
      : sc_module(name), image_(image) {
    SC_THREAD(run);
  }

  tlm_utils::simple_initiator_socket<Processor> bus{"bus"};
  tlm_utils::simple_initiator_socket<Processor> memory{"memory"};
  sc_core::sc_in<bool> interrupt{"interrupt"};
  std::uint64_t cycles = 0;

 private:
  void run() {
    using esesim::Control;
    move(tlm::TLM_WRITE_COMMAND, image_.model);
    move(tlm::TLM_WRITE_COMMAND, image_.inputs);
    access(tlm::TLM_WRITE_COMMAND, Control::program_register, image_.program);
    access(tlm::TLM_WRITE_COMMAND, Control::start_register, 1);
    wait(interrupt.posedge_event());
    cycles = access(tlm::TLM_READ_COMMAND, Control::cycles_register, 0);
    access(tlm::TLM_WRITE_COMMAND, Control::status_register, Control::done);
    move(tlm::TLM_READ_COMMAND, image_.outputs);
    sc_core::sc_pause();  // a DRAM model would go on refreshing for ever
  }

  void move(tlm::tlm_command command, std::vector<esesim::Region>& regions) {
    for (esesim::Region& region : regions) {
      region.bytes.resize(region.size);
      tlm::tlm_generic_payload payload;
      esesim::prepare(payload, command, region.address, region.bytes);
      memory->transport_dbg(payload);
    }
  }

  std::uint64_t access(tlm::tlm_command command, esesim::Address address, std::uint64_t value) {
    tlm::tlm_generic_payload payload;
    esesim::prepare(payload, command, address,
                    {reinterpret_cast<std::uint8_t*>(&value), sizeof value});
    sc_core::sc_time delay;
    bus->b_transport(payload, delay);
    return value;
  }

  esesim::MemoryImage& image_;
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
  Processor processor("processor", image);
  sc_core::sc_signal<bool> interrupt("interrupt");
  processor.bus.bind(accelerator.registers());
  processor.memory.bind(ram.sockets[2]);
  processor.interrupt.bind(interrupt);
  accelerator.interrupt().bind(interrupt);
  accelerator.port(0).bind(ram.sockets[0]);
  accelerator.port(1).bind(ram.sockets[1]);
  sc_core::sc_start();

  const esesim::FixedRun reference =
      esesim::run_fixed(compiled.network, compiled.quantised, compiled.inputs.values,
                        stimulus.streams, stimulus.steps);
  const bool same = compiled.read_outputs(image.outputs) == reference.outputs;
  std::cout << processor.cycles << " cycles; the outputs " << (same ? "are" : "are not")
            << " the reference's\n";
  return same ? 0 : 1;
}
