#pragma once

#include <array>
#include <deque>
#include <vector>

#include "common/fifo.hpp"
#include "memory/initiator.hpp"
#include "memory/params.hpp"
#include "memory/stream_buffer.hpp"

namespace esesim {

/// Bytes on their way to memory.
struct Write {
  Address address = 0;
  std::vector<std::uint8_t> bytes;
  bool instant = false;               ///< lands without port, burst or memory delays
  std::function<void()> on_complete;  ///< for counters; called in the cycle in which it lands
};

struct DmaCounters {
  std::uint64_t read_words = 0;
  std::uint64_t written_words = 0;
};

/// One memory port and its DMA engine. It keeps its stream buffers full, as far ahead as their
/// space allows, and empties a queue of writes.
///
/// Each cycle it can send one request, pass one word of read data to a buffer, and take one word
/// of write data. Read data is passed on in the order of the requests. Every request is an
/// `AlignedBlock`, so a transfer reaches full length once it has come to a multiple of that length.
class Dma : public Unit {
 public:
  Dma(const sc_core::sc_module_name& name, const Clock& clock, const DmaParams& params);

  Initiator port;
  /// Two places: the halves of the output buffer.
  Fifo<Write> writes{"writes", 2};
  Register<std::uint64_t> completed_writes{"completed_writes"};
  /// No request is in flight.
  Register<bool> quiet{"quiet"};

  void serve(StreamBuffer& stream);

  [[nodiscard]] const DmaCounters& counters() const { return counters_; }
  [[nodiscard]] std::string waiting_for() const override;
  [[nodiscard]] Probes probes() const override;

 private:
  struct ReadBurst {
    Initiator::Request* request;
    StreamBuffer* stream;
    std::uint64_t words;  ///< of the stream that it completes, and has yet to pass on
    std::span<const std::uint8_t> wanted;  ///< the part of the request's data that the stream takes
    /// Where that part goes. The second place is used if the stream's ring wraps.
    std::array<std::span<std::uint8_t>, 2> places;
  };
  struct WriteBurst {
    Initiator::Request* request;
    std::uint64_t words;
    bool ends_write = false;
    std::function<void()> on_complete = {};
  };

  Activity tick() override;
  bool pass_read_word();
  bool take_write_word();
  bool retire_write();
  bool request_read();
  bool fill_instantly(StreamBuffer& stream);
  bool request_block(StreamBuffer& stream, const Segment& segment);
  [[nodiscard]] const Segment* fetchable(const StreamBuffer& stream) const;
  void complete_write(const std::function<void()>& on_complete);
  [[nodiscard]] bool answer_due() const;

  DmaParams params_;
  std::uint64_t burst_bytes_;  ///< of the longest request
  std::uint64_t line_bytes_;   ///< a read is widened to multiples of this, at most
  std::vector<StreamBuffer*> streams_;
  std::size_t turn_ = 0;
  std::deque<ReadBurst> reads_;
  std::deque<WriteBurst> write_bursts_;
  std::uint64_t read_words_in_flight_ = 0;
  std::uint64_t write_words_in_flight_ = 0;
  std::uint64_t sent_bytes_ = 0;      ///< of the oldest write
  std::uint64_t gathered_bytes_ = 0;  ///< of that write, in whole words
  std::uint64_t completed_ = 0;
  DmaCounters counters_;
  Pulse read_word_;
  Pulse write_word_;
};

}  // namespace esesim
