#pragma once

#include <tlm_utils/simple_initiator_socket.h>

#include "memory/payload.hpp"
#include "netlist/board_result.hpp"

namespace esesim {

/// The host's driver: it loads the model and the inputs, starts the accelerator, and at the
/// interrupt reads the outputs and pauses the kernel.
class Host : public sc_core::sc_module {
 public:
  explicit Host(const sc_core::sc_module_name& name);

  tlm_utils::simple_initiator_socket<Host> link{"link"};
  sc_core::sc_in<bool> interrupt{"interrupt"};

  /// The model and inputs are freed as they are sent, and the outputs are filled in.
  void use(MemoryImage& image) { image_ = &image; }
  [[nodiscard]] const LinkTimes& times() const { return times_; }

 private:
  SC_HAS_PROCESS(Host);
  void start();
  void collect();
  double move(tlm::tlm_command command, std::vector<Region>& regions);
  void transfer(tlm::tlm_command command, Address address, std::span<std::uint8_t> bytes);
  void write_register(Address address, std::uint64_t value);

  MemoryImage* image_ = nullptr;
  sc_core::sc_time ahead_;  ///< of the kernel's time
  LinkTimes times_;
};

}  // namespace esesim
