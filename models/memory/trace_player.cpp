#include "memory/trace_player.hpp"

#include <algorithm>

namespace esesim {

TracePlayer::TracePlayer(const sc_core::sc_module_name& name, RequestSource source,
                         const sc_core::sc_time& period, std::size_t max_outstanding)
    : sc_module(name),
      port("port",
           [this] {
             if (may_offer()) {
               wake_.notify();
             }
           }),
      source_(std::move(source)),
      period_(period.value()),
      max_outstanding_(max_outstanding) {
  port.on_response = [this](Initiator::Request& request) { count(request); };
  SC_METHOD(offer);
  sensitive << wake_;
}

bool TracePlayer::may_offer() const {
  return !ended_ && outstanding_ < max_outstanding_ && port.accepted_at() != Initiator::not_yet;
}

Ticks TracePlayer::due_at(const TraceRequest& request) const {
  const Ticks next_period = started_ ? port.accepted_at() + period_ : 0;
  if (request.time_ps == 0) {
    return next_period;
  }
  const sc_core::sc_time time(static_cast<double>(request.time_ps), sc_core::SC_PS);
  return std::max<Ticks>(next_period, time.value() + (request.relative ? port.accepted_at() : 0));
}

bool TracePlayer::has_request() {
  if (unsent_.empty()) {
    unsent_ = std::span(batch_).first(source_(batch_));
    ended_ = unsent_.empty();
  }
  return !ended_;
}

void TracePlayer::offer() {
  const Ticks now = simcontext()->time_stamp().value();
  if (may_offer() && has_request() && now >= due_at(unsent_.front())) {
    const TraceRequest next = unsent_.front();
    unsent_ = unsent_.subspan(1);
    totals_.first_request = started_ ? totals_.first_request : now;
    totals_.timed |= next.time_ps > 0;
    started_ = true;
    ++outstanding_;
    port.send(port.allocate(), next.write ? tlm::TLM_WRITE_COMMAND : tlm::TLM_READ_COMMAND,
              next.address & ~(TraceRequest::bytes - 1), next.write ? write_data_ : read_data_);
  }
  if (may_offer() && has_request()) {
    wake_.notify(sc_core::sc_time::from_value(due_at(unsent_.front()) - now));
  }
}

void TracePlayer::count(Initiator::Request& request) {
  if (request.is_write()) {
    ++totals_.writes;
  } else {
    ++totals_.reads;
    totals_.read_latency += request.answered_at - request.accepted_at;
  }
  totals_.last_response = std::max(totals_.last_response, request.answered_at);
  --outstanding_;
  request.release();
}

}  // namespace esesim
