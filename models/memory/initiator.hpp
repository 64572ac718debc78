#pragma once

#include <deque>
#include <functional>
#include <span>
#include <vector>

#include "memory/payload.hpp"

namespace esesim {

/// The initiator's half of the TLM-2.0 non-blocking base protocol, with a pool of payloads. It
/// binds to any base-protocol target. Construct it as a member of a module.
///
/// An answer takes effect only once its time has passed. So a clocked owner sees the same thing
/// whichever of the two, it or the target, the kernel runs first at a clock edge.
class Initiator : public tlm::tlm_bw_transport_if<>, private tlm::tlm_mm_interface {
 public:
  /// The time of an answer that the target has not given.
  static constexpr Ticks not_yet = UINT64_MAX;

  struct Request : Payload {
    using Payload::Payload;
    Ticks accepted_at = not_yet;
    Ticks answered_at = not_yet;
    std::vector<std::uint8_t> data;  ///< Owners may keep the request's bytes here.
  };

  /// `on_answer` is called whenever the target ends a request phase or responds.
  Initiator(const char* name, std::function<void()> on_answer);

  tlm::tlm_initiator_socket<> socket;
  /// If set, this is called with each request as its response arrives. It may release the request.
  std::function<void(Request&)> on_response;

  /// Whether the last request has been accepted, as the protocol demands before the next.
  [[nodiscard]] bool can_send() const { return accepted_at_ < now(); }
  /// Whether the target has accepted the last request for a time that has not yet passed.
  [[nodiscard]] bool acceptance_due() const { return accepted_at_ != not_yet && !can_send(); }
  /// When the last request was accepted.
  [[nodiscard]] Ticks accepted_at() const { return accepted_at_; }
  [[nodiscard]] bool answered(const Request& request) const { return request.answered_at < now(); }

  /// The caller owns the request until it calls `release` on it.
  Request& allocate();
  void send(Request& request, tlm::tlm_command command, Address address,
            std::span<std::uint8_t> bytes);
  /// Makes an access that takes no time, by debug transport.
  void access_instantly(tlm::tlm_command command, Address address, std::span<std::uint8_t> bytes);

 private:
  tlm::tlm_sync_enum nb_transport_bw(Payload& payload, tlm::tlm_phase& phase,
                                     sc_core::sc_time& delay) override;
  void invalidate_direct_mem_ptr(sc_dt::uint64 /*start*/, sc_dt::uint64 /*end*/) override {}
  void free(Payload* payload) override;
  void note_answer(Request& request, bool response, const sc_core::sc_time& delay);
  [[nodiscard]] Ticks now() const { return socket.simcontext()->time_stamp().value(); }

  std::function<void()> on_answer_;
  std::deque<Request> pool_;
  std::vector<Request*> spare_;
  const Request* unaccepted_ = nullptr;
  Ticks accepted_at_ = 0;
};

}  // namespace esesim
