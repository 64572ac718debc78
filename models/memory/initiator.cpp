#include "memory/initiator.hpp"

#include <fmt/core.h>

namespace esesim {

Initiator::Initiator(const char* name, std::function<void()> on_answer)
    : socket(name), on_answer_(std::move(on_answer)) {
  socket.bind(*this);
}

Initiator::Request& Initiator::allocate() {
  if (spare_.empty()) {
    spare_.push_back(&pool_.emplace_back(static_cast<tlm::tlm_mm_interface*>(this)));
  }
  Request& request = *spare_.back();
  spare_.pop_back();
  request.accepted_at = request.answered_at = not_yet;
  request.acquire();
  return request;
}

void Initiator::free(Payload* payload) {
  payload->reset();
  spare_.push_back(static_cast<Request*>(payload));
}

void Initiator::send(Request& request, tlm::tlm_command command, Address address,
                     std::span<std::uint8_t> bytes) {
  prepare(request, command, address, bytes);
  unaccepted_ = &request;
  accepted_at_ = not_yet;
  tlm::tlm_phase phase = tlm::BEGIN_REQ;
  sc_core::sc_time delay;
  const tlm::tlm_sync_enum status = socket->nb_transport_fw(request, phase, delay);
  if (status == tlm::TLM_ACCEPTED) {
    return;
  }
  const bool responded = status == tlm::TLM_UPDATED && phase == tlm::BEGIN_RESP;
  request.acquire();  // `on_response` may let go of it before END_RESP
  note_answer(request, responded || status == tlm::TLM_COMPLETED, delay);
  if (responded) {
    phase = tlm::END_RESP;
    socket->nb_transport_fw(request, phase, delay);
  }
  request.release();
}

tlm::tlm_sync_enum Initiator::nb_transport_bw(Payload& payload, tlm::tlm_phase& phase,
                                              sc_core::sc_time& delay) {
  const bool response = phase == tlm::BEGIN_RESP;
  if (response || phase == tlm::END_REQ) {
    note_answer(static_cast<Request&>(payload), response, delay);
    on_answer_();
  }
  if (!response) {
    return tlm::TLM_ACCEPTED;
  }
  // TLM_COMPLETED would be as lawful, but DRAMSys overlooks it and waits for ever.
  phase = tlm::END_RESP;
  return tlm::TLM_UPDATED;
}

/// Takes note of an END_REQ or a response. A response also ends the request phase, if the target
/// skipped END_REQ.
void Initiator::note_answer(Request& request, bool response, const sc_core::sc_time& delay) {
  if (&request == unaccepted_) {
    unaccepted_ = nullptr;
    accepted_at_ = request.accepted_at = now() + delay.value();
  }
  if (!response) {
    return;
  }
  request.answered_at = now() + delay.value();
  if (request.is_response_error()) {
    throw SimulationFault(fmt::format("{}: {} at address {:#x}", socket.name(),
                                      request.get_response_string(), request.get_address()));
  }
  if (on_response) {
    on_response(request);
  }
}

void Initiator::access_instantly(tlm::tlm_command command, Address address,
                                 std::span<std::uint8_t> bytes) {
  Payload payload;
  prepare(payload, command, address, bytes);
  if (socket->transport_dbg(payload) != bytes.size()) {
    throw SimulationFault(
        fmt::format("{}: debug transport failed at address {:#x}", socket.name(), address));
  }
}

}  // namespace esesim
