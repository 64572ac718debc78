#pragma once

#include <bit>
#include <vector>

#include "common/link.hpp"
#include "sparse/issue_pipeline.hpp"

namespace esesim::sparse {

/// The activation FIFOs of a channel's PEs. A broadcast goes to all FIFOs or to none, so they hold
/// the same data, which is stored once. They differ only in how much each PE has finished with, or
/// released. Three cursors count a product's broadcasts: ActQueue writes them, PtrRead looks up
/// each one's column and notes its pointers beside the activation, and SpmatRead releases them.
class ActFifos : public Link {
 public:
  struct Cursors {
    std::int32_t written = 0;
    std::int32_t looked_up = 0;
    std::int32_t released = 0;   ///< The slowest PE has released so many.
    bool closed = false;         ///< The product's last broadcast has been written.
    bool pointers_late = false;  ///< PtrRead is waiting for memory.
  };
  /// The column that a broadcast belongs to, and the block of that column.
  struct Tag {
    std::uint32_t column = 0;
    std::uint32_t block = 0;
  };

  /// Spare slots keep an activation readable while its last entry goes down the pipeline.
  ActFifos(const char* name, std::size_t pes, std::size_t depth, std::size_t width)
      : Link(name),
        depth_(static_cast<std::int32_t>(depth)),
        width_(width),
        pointer_slots_(static_cast<std::int32_t>(std::bit_ceil(depth))),
        tags_(std::bit_ceil(std::max(depth + IssuePipeline::latency, lane_multiple))),
        activations_(tags_.size() * width),
        starts_(std::bit_ceil(depth) * padded_lanes(pes)),
        ends_(starts_.size()),
        released_(padded_lanes(pes)) {}

  [[nodiscard]] const Cursors& now() const { return now_; }
  /// The cursors of the next cycle. Each has one writer.
  Cursors& next() {
    request_update();
    return next_;
  }

  [[nodiscard]] std::int32_t depth() const { return depth_; }
  [[nodiscard]] bool any_full() const { return now_.written - now_.released >= depth_; }
  [[nodiscard]] std::int32_t level(std::size_t pe) const {
    return now_.written == 0 ? 0 : now_.written - released_[pe];
  }

  [[nodiscard]] std::int32_t slot_mask() const {
    return static_cast<std::int32_t>(tags_.size()) - 1;
  }
  Tag& tag(std::int32_t broadcast) { return tags_[slot(broadcast)]; }
  [[nodiscard]] const Tag& tag(std::int32_t broadcast) const { return tags_[slot(broadcast)]; }
  /// A broadcast's activation in each stream, widened for the multipliers.
  std::int32_t* activations(std::int32_t broadcast) {
    return &activations_[slot(broadcast) * width_];
  }
  [[nodiscard]] std::int64_t first_activation(std::int32_t broadcast) const {
    return activations_[slot(broadcast) * width_];
  }
  [[nodiscard]] std::int32_t pointer_slots() const { return pointer_slots_; }
  /// The rows of the weight stream at which a broadcast's column starts and ends, for each PE.
  std::int32_t* starts(std::int32_t broadcast) { return &starts_[pointer_row(broadcast)]; }
  std::int32_t* ends(std::int32_t broadcast) { return &ends_[pointer_row(broadcast)]; }
  /// The broadcasts that each PE has released. During a cycle only SpmatRead uses these.
  Lanes& released() { return released_; }

  /// SpmatRead notes which slot each PE was on in the cycle that it has just run, for `popped`.
  void note_heads(const Clock& clock, const Lanes& slots) {
    read_.fire(clock);
    heads_ = &slots;
  }
  [[nodiscard]] bool popped(const Clock& clock, std::size_t pe) const {
    return read_.high(clock) && (*heads_)[pe] != (released_[pe] & slot_mask());
  }

 private:
  void update() override { now_ = next_; }
  [[nodiscard]] std::size_t slot(std::int32_t broadcast) const {
    return static_cast<std::size_t>(broadcast & slot_mask());
  }
  [[nodiscard]] std::size_t pointer_row(std::int32_t broadcast) const {
    return static_cast<std::size_t>(broadcast & (pointer_slots_ - 1)) * released_.size();
  }

  Cursors now_;
  Cursors next_;
  std::int32_t depth_;
  std::size_t width_;
  std::int32_t pointer_slots_;
  std::vector<Tag> tags_;
  AlignedVector<std::int32_t> activations_;
  Lanes starts_;
  Lanes ends_;
  Lanes released_;
  Pulse read_;
  const Lanes* heads_ = nullptr;
};

}  // namespace esesim::sparse
