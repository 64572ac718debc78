#include "system/control.hpp"

#include <cstring>

namespace esesim {

Control::Control(const sc_core::sc_module_name& name, Clock& clock)
    : sc_module(name), clock_(clock) {
  socket.register_b_transport(this, &Control::transport);
  SC_METHOD(drive_interrupt);
  sensitive << status_changed_;
}

void Control::finish(Cycle cycles) {
  cycles_ = cycles;
  status_ = done;
  clock_.stop();
  status_changed_.notify(sc_core::SC_ZERO_TIME);
}

void Control::transport(Payload& payload, sc_core::sc_time& delay) {
  const unsigned length = payload.get_data_length();
  const Address address = payload.get_address();
  if ((length != 4 && length != 8) || payload.get_byte_enable_ptr() != nullptr) {
    payload.set_response_status(tlm::TLM_BURST_ERROR_RESPONSE);
    return;
  }
  if (address % length != 0 || address >= first_counter + 8 * counters_.size()) {
    payload.set_response_status(tlm::TLM_ADDRESS_ERROR_RESPONSE);
    return;
  }
  const Address aligned = address - address % 8;
  std::uint64_t value = payload.is_read() || aligned == program_register ? read(aligned) : 0;
  std::byte* part = std::as_writable_bytes(std::span(&value, 1)).data() + address % 8;
  bool accepted = true;
  if (payload.is_read()) {
    std::memcpy(payload.get_data_ptr(), part, length);
  } else if (payload.is_write()) {
    std::memcpy(part, payload.get_data_ptr(), length);
    accepted = write(aligned, value, delay);
  }
  payload.set_response_status(accepted ? tlm::TLM_OK_RESPONSE : tlm::TLM_COMMAND_ERROR_RESPONSE);
}

std::uint64_t Control::read(Address address) const {
  switch (address) {
    case program_register:
      return program_;
    case start_register:
      return 0;
    case status_register:
      return status_;
    case cycles_register:
      return cycles_;
    default:
      return counters_[(address - first_counter) / 8]();
  }
}

bool Control::write(Address address, std::uint64_t value, const sc_core::sc_time& delay) {
  if (address == status_register) {
    status_ &= ~(value & done);
  } else if (is_busy() || address > status_register) {
    return false;
  } else if (address == program_register) {
    program_ = value;
  } else if ((value & 1U) != 0) {
    status_ = busy;
    clock_.start(delay);
    sequencer_->wake();
  }
  status_changed_.notify(delay);
  return true;
}

}  // namespace esesim
