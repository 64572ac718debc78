#pragma once

#include <array>
#include <vector>

#include "memory/initiator.hpp"
#include "memory/request_source.hpp"

namespace esesim {

/// Plays a trace into a TLM-2.0 target: in order, none before its time, at most one request a
/// period, and with at most `most_outstanding` unanswered. A response frees its place at once.
/// Writes carry zeros.
class TracePlayer : public sc_core::sc_module {
 public:
  /// Times are in the kernel's units.
  struct Totals {
    std::uint64_t reads = 0;
    std::uint64_t writes = 0;
    std::uint64_t read_latency = 0;  ///< from acceptance to response, summed
    std::uint64_t first_request = 0;
    std::uint64_t last_response = 0;
    bool timed = false;  ///< whether any request had a time
  };

  TracePlayer(const sc_core::sc_module_name& name, RequestSource source,
              const sc_core::sc_time& period, std::size_t most_outstanding);

  Initiator port;

  [[nodiscard]] const Totals& totals() const { return totals_; }
  [[nodiscard]] bool finished() const { return ended_ && outstanding_ == 0; }

 private:
  SC_HAS_PROCESS(TracePlayer);
  void offer();
  void count(Initiator::Request& request);
  [[nodiscard]] bool may_offer() const;
  /// Fetches the next batch if it is needed.
  bool has_request();
  /// The earliest time at which the next request may be offered, in the kernel's units.
  [[nodiscard]] std::uint64_t due_at(const TraceRequest& request) const;

  RequestSource source_;
  std::uint64_t period_;
  std::size_t most_outstanding_;
  std::vector<TraceRequest> batch_ = std::vector<TraceRequest>(1024);
  std::span<const TraceRequest> unsent_;  ///< of the batch
  bool started_ = false;
  bool ended_ = false;
  std::size_t outstanding_ = 0;
  std::array<std::uint8_t, TraceRequest::bytes> read_data_{};
  std::array<std::uint8_t, TraceRequest::bytes> write_data_{};
  Totals totals_;
  sc_core::sc_event wake_;
};

}  // namespace esesim
