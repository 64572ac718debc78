#pragma once

#include <deque>
#include <list>
#include <map>
#include <vector>

#include "compile/memory_image.hpp"
#include "memory/storage.hpp"
#include "support/paged_array.hpp"

namespace esesim {

/// The bytes in all of a board's memories, by their addresses in the image. The accelerator sees
/// every input in place from the start. In fact only the pieces of each flow that are in use exist,
/// so a long run takes no more of the computer's memory than a short one. A flow that is not
/// `in_order` exists for a whole round at a time, and is paged.
class BoardContents {
 public:
  /// A window is a range of addresses: one memory, or several that are interleaved.
  BoardContents(std::size_t windows, std::vector<Flow> flows);

  void read(std::size_t window, Address address, std::span<std::uint8_t> bytes);
  void write(std::size_t window, Address address, std::span<const std::uint8_t> bytes);
  /// Hands over the pieces of the outputs that are left when the run ends.
  void finish();

 private:
  struct LiveFlow : Flow {
    explicit LiveFlow(Flow flow);

    [[nodiscard]] Address end() const { return address + rounds * round_bytes; }
    [[nodiscard]] std::size_t piece_at(Address place) const;
    [[nodiscard]] Address start_of(std::size_t piece) const;
    /// The bytes of a piece of an input.
    const std::vector<std::uint8_t>& filled(std::size_t piece);

    std::size_t pieces_per_round;
    std::size_t begun = 0;    ///< the pieces that the accelerator has begun to write
    std::size_t retired = 0;  ///< the pieces that are over and done with
    /// The pieces of an input that were read last, the latest first.
    std::list<std::pair<std::size_t, std::vector<std::uint8_t>>> recent;
    std::size_t max_recent = 2;
    std::vector<bool> was_filled;
    std::map<std::size_t, PagedArray<std::uint8_t>> paged;  ///< by round, unless it is `in_order`
  };

  /// Calls `visit` with each flow in `window` that has some of the `size` bytes at `address`.
  template <class Visit>
  void each_flow(std::size_t window, Address address, std::size_t size, const Visit& visit);
  /// Gives `visit` each paged round in a range of addresses, the place in it where its share
  /// starts, and the range of that share.
  template <class Visit>
  void each_round(LiveFlow& flow, Address first, Address end, const Visit& visit);
  void begin_piece(LiveFlow& flow, std::size_t piece);
  void retire(LiveFlow& flow, std::size_t pieces);

  std::vector<Storage> windows_;
  std::deque<LiveFlow> flows_;  ///< in the order of their addresses
};

}  // namespace esesim
