#include "netlist/host.hpp"

#include "memory/host_link.hpp"
#include "system/control.hpp"

namespace esesim {

Host::Host(const sc_core::sc_module_name& name) : sc_module(name) {
  SC_METHOD(start);
  SC_METHOD(collect);
  sensitive << interrupt.pos();
  dont_initialize();
}

void Host::start() {
  times_.model_us = move(tlm::TLM_WRITE_COMMAND, image_->model);
  times_.input_us = move(tlm::TLM_WRITE_COMMAND, image_->inputs);
  write_register(Control::program_register, image_->program);
  write_register(Control::start_register, 1);
}

void Host::collect() {
  ahead_ = sc_core::SC_ZERO_TIME;
  times_.output_us = move(tlm::TLM_READ_COMMAND, image_->outputs);
  write_register(Control::status_register, Control::done);
  sc_core::sc_pause();
}

double Host::move(tlm::tlm_command command, std::vector<Region>& regions) {
  const sc_core::sc_time before = ahead_;
  for (Region& region : regions) {
    region.bytes.resize(region.size);
    if (region.size > 0) {
      transfer(command, HostLink::memory_window(region.memory) + region.address, region.bytes);
    }
    if (command == tlm::TLM_WRITE_COMMAND) {
      region.bytes = std::vector<std::uint8_t>();
    }
  }
  return (ahead_ - before) / sc_core::sc_time(1, sc_core::SC_US);
}

void Host::transfer(tlm::tlm_command command, Address address, std::span<std::uint8_t> bytes) {
  Payload payload;
  prepare(payload, command, address, bytes);
  link->b_transport(payload, ahead_);
  require(payload.is_response_ok(), "the board refused a transfer from the host");
}

void Host::write_register(Address address, std::uint64_t value) {
  transfer(tlm::TLM_WRITE_COMMAND, address,
           {reinterpret_cast<std::uint8_t*>(&value), sizeof value});
}

}  // namespace esesim
