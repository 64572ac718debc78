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
/// An answer counts only once its time has passed, so a clocked owner sees the same thing whether
/// the kernel runs it or the target first.
class Initiator : public tlm::tlm_bw_transport_if<>, private tlm::tlm_mm_interface {
 public:
  struct Request : Payload {
    using Payload::Payload;
    std::uint64_t accepted_at = UINT64_MAX;  ///< in the kernel's units, as is the next
    std::uint64_t answered_at = UINT64_MAX;
    std::vector<std::uint8_t> data;  ///< for owners with nowhere else to keep it
  };

  /// `on_answer` is called whenever the target ends a request phase or responds.
  Initiator(const char* name, std::function<void()> on_answer);

  tlm::tlm_initiator_socket<> socket;
  /// If set, called with each request as its response arrives. It may release the request.
  std::function<void(Request&)> on_response;

  /// The request exclusion rule: the previous request has been accepted.
  [[nodiscard]] bool can_send() const { return accepted_at_ < now(); }
  /// An answer has been given, to the last request phase, and does not count yet.
  [[nodiscard]] bool acceptance_due() const { return accepted_at_ != UINT64_MAX && !can_send(); }
  /// When the last request was accepted, in the kernel's units; `UINT64_MAX` until it is.
  [[nodiscard]] std::uint64_t accepted_at() const { return accepted_at_; }
  [[nodiscard]] bool answered(const Request& request) const { return request.answered_at < now(); }

  /// The caller owns the request until it calls `release` on it.
  Request& allocate();
  void send(Request& request, tlm::tlm_command command, Address address,
            std::span<std::uint8_t> bytes);
  /// An access that takes no time, by debug transport.
  void access_instantly(tlm::tlm_command command, Address address, std::span<std::uint8_t> bytes);

 private:
  tlm::tlm_sync_enum nb_transport_bw(Payload& payload, tlm::tlm_phase& phase,
                                     sc_core::sc_time& delay) override;
  void invalidate_direct_mem_ptr(sc_dt::uint64 /*start*/, sc_dt::uint64 /*end*/) override {}
  void free(Payload* payload) override;
  void note(Request& request, bool response, const sc_core::sc_time& delay);
  [[nodiscard]] std::uint64_t now() const { return socket.simcontext()->time_stamp().value(); }

  std::function<void()> on_answer_;
  std::deque<Request> pool_;
  std::vector<Request*> spare_;
  const Request* unaccepted_ = nullptr;
  std::uint64_t accepted_at_ = 0;
};

}  // namespace esesim
