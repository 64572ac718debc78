#pragma once

#include <array>
#include <functional>
#include <span>
#include <vector>

#include "memory/initiator.hpp"

namespace esesim {

/// One line of a memory trace: an access to the aligned 64 bytes that hold `address`.
struct TraceRequest {
  static constexpr Address bytes = 64;

  Address address = 0;
  bool write = false;
  bool relative = false;      ///< whether `time_ps` counts from the last request's acceptance
  std::uint64_t time_ps = 0;  ///< It is not offered before this time.
};

/// Fills the start of a batch with a trace's next requests, and returns how many: 0 at the end.
using RequestSource = std::function<std::size_t(std::span<TraceRequest>)>;

/// Plays a trace into a TLM-2.0 target: in order, none before its time, at most one request a
/// period, and with at most `max_outstanding` unanswered. A response frees its slot at once.
/// Writes carry zeros.
class TracePlayer : public sc_core::sc_module {
 public:
  struct Totals {
    std::uint64_t reads = 0;
    std::uint64_t writes = 0;
    Ticks read_latency = 0;  ///< from acceptance to response, summed
    Ticks first_request = 0;
    Ticks last_response = 0;
    bool timed = false;  ///< whether any request had a time
  };

  TracePlayer(const sc_core::sc_module_name& name, RequestSource source,
              const sc_core::sc_time& period, std::size_t max_outstanding);

  Initiator port;

  [[nodiscard]] const Totals& totals() const { return totals_; }
  [[nodiscard]] bool finished() const { return ended_ && outstanding_ == 0; }

 private:
  SC_HAS_PROCESS(TracePlayer);
  void offer();
  void count(Initiator::Request& request);
  [[nodiscard]] bool may_offer() const;
  /// Whether a request is left. This fetches the next batch when the last is used up.
  bool has_request();
  /// The earliest time at which the next request may be offered.
  [[nodiscard]] Ticks due_at(const TraceRequest& request) const;

  RequestSource source_;
  Ticks period_;
  std::size_t max_outstanding_;
  std::vector<TraceRequest> batch_ = std::vector<TraceRequest>(1024);
  std::span<const TraceRequest> unsent_;  ///< the part of the batch that is still to be offered
  bool started_ = false;
  bool ended_ = false;
  std::size_t outstanding_ = 0;
  std::array<std::uint8_t, TraceRequest::bytes> read_data_{};
  std::array<std::uint8_t, TraceRequest::bytes> write_data_{};
  Totals totals_;
  sc_core::sc_event wake_;
};

}  // namespace esesim
