#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "common/aligned.hpp"
#include "common/link.hpp"

namespace esesim {

/// A run of memory for a DMA to fetch. In the stream it is padded to whole port words.
struct Segment {
  Address address = 0;
  std::uint64_t bytes = 0;
  std::uint64_t after_writes = 0;  ///< wait until the same DMA has completed this many writes
};

/// An on-chip ring that a DMA fills with a stream of segments, ahead of its readers. A position
/// is a count of bytes from the start of the stream. Space is reused once every reader has
/// released it.
class StreamBuffer : public Link {
 public:
  /// Gives the next segment, or nothing at the end of the stream.
  using Source = std::function<std::optional<Segment>()>;
  struct Plan {
    Source source;
    std::uint64_t capacity_bytes = 0;
    bool instant = false;  ///< filled without port, burst or memory delays
    bool wraps = true;     ///< false if the whole stream fits, as it does in on-chip SRAM
  };

  StreamBuffer(const char* name, std::size_t readers, unsigned word_bytes);

  /// From the next cycle the buffer carries a new stream. Nothing may be in flight.
  void open(Plan plan);
  /// From the next cycle nothing more is requested.
  void close();

  // For readers.
  [[nodiscard]] std::uint64_t arrived() const { return arrived_; }
  /// Position p is at `bytes()[p & mask()]`. A bit field may run past the end of the ring.
  [[nodiscard]] const std::uint8_t* bytes() const { return ring_.data(); }
  [[nodiscard]] std::uint64_t mask() const { return mask_; }
  void copy(std::uint64_t position, std::span<std::byte> out) const;
  /// `reader` needs nothing before `position` any more.
  void release(std::size_t reader, std::uint64_t position) {
    if (position > releases_[reader]) {
      releases_[reader] = position;
      released_more_ = true;
      request_update();
    }
  }

  // For the DMA.
  void filled_by(Unit& dma) { dma_ = &dma; }
  [[nodiscard]] bool instant() const { return plan_.instant; }
  [[nodiscard]] const std::optional<Segment>& wanted() const { return wanted_; }
  [[nodiscard]] bool in_flight() const { return reserved_ >= next_arrived_ + word_bytes_; }
  /// The words of the stream whose every byte has been reserved.
  [[nodiscard]] std::uint64_t reserved_words() const { return reserved_ / word_bytes_; }
  /// Free bytes. Readers may release data before it arrives; its space stays taken.
  [[nodiscard]] std::uint64_t room() const {
    return std::min(released_, next_arrived_) + plan_.capacity_bytes - reserved_;
  }
  /// Claims space for up to `most` bytes of the wanted segment, and moves on in the stream.
  std::span<std::uint8_t> reserve(std::uint64_t most);
  /// The oldest reserved `words` have arrived.
  void deliver(std::uint64_t words) {
    next_arrived_ += words * word_bytes_;
    request_update();
  }

 private:
  void update() override;
  void start(Plan plan);
  void want_next();

  std::uint64_t word_bytes_;
  Plan plan_;
  std::optional<Plan> next_plan_;
  bool closing_ = false;
  bool released_more_ = false;
  AlignedVector<std::uint8_t> ring_;
  std::uint64_t mask_ = 0;
  std::optional<Segment> wanted_;
  std::uint64_t reserved_ = 0;
  std::uint64_t arrived_ = 0;
  std::uint64_t next_arrived_ = 0;
  std::uint64_t released_ = 0;
  std::vector<std::uint64_t> releases_;
  Unit* dma_ = nullptr;
};

}  // namespace esesim
