#include "netlist/board_contents.hpp"

#include <algorithm>
#include <utility>

namespace esesim {

BoardContents::LiveFlow::LiveFlow(Flow flow)
    : Flow(std::move(flow)),
      pieces_per_round(ceil_div(round_bytes, piece_bytes)),
      was_filled(fill ? rounds * pieces_per_round : 0) {}

std::size_t BoardContents::LiveFlow::piece_at(Address place) const {
  const std::uint64_t offset = place - address;
  return offset / round_bytes * pieces_per_round + offset % round_bytes / piece_bytes;
}

Address BoardContents::LiveFlow::start_of(std::size_t piece) const {
  return address + piece / pieces_per_round * round_bytes + piece % pieces_per_round * piece_bytes;
}

const std::vector<std::uint8_t>& BoardContents::LiveFlow::filled(std::size_t piece) {
  const auto known = std::ranges::find(recent, piece, [](const auto& held) { return held.first; });
  if (known != recent.end()) {
    recent.splice(recent.begin(), recent, known);
    return known->second;
  }
  // A piece that is wanted again shows that the readers lie further apart than was allowed for.
  max_recent += was_filled[piece] ? 1 : 0;
  was_filled[piece] = true;
  recent.resize(std::min(recent.size(), max_recent - 1));
  return recent.emplace_front(piece, fill(piece)).second;
}

BoardContents::BoardContents(std::size_t windows, std::vector<Flow> flows) : windows_(windows) {
  std::ranges::sort(flows, {}, &Flow::address);
  for (Flow& flow : flows) {
    flow.memory %= windows;
    flows_.emplace_back(std::move(flow));
  }
}

template <class Visit>
void BoardContents::each_flow(std::size_t window, Address address, std::size_t size,
                              const Visit& visit) {
  for (auto flow = std::ranges::upper_bound(flows_, address, {}, &LiveFlow::end);
       flow != flows_.end() && flow->address < address + size; ++flow) {
    if (flow->memory == window) {
      visit(*flow, std::max(address, flow->address), std::min(address + size, flow->end()));
    }
  }
}

template <class Visit>
void BoardContents::each_round(LiveFlow& flow, Address first, Address end, const Visit& visit) {
  while (first < end) {
    const std::size_t round = (first - flow.address) / flow.round_bytes;
    const Address start = flow.address + round * flow.round_bytes;
    const auto [entry, is_new] = flow.paged.try_emplace(round, 1, flow.round_bytes);
    // A synthetic input is quick to draw only from its start to its end.
    for (std::size_t piece = 0; is_new && flow.fill && piece < flow.pieces_per_round; ++piece) {
      entry->second.write(piece * flow.piece_bytes,
                          flow.fill(round * flow.pieces_per_round + piece));
    }
    const Address stop = std::min(end, start + flow.round_bytes);
    visit(entry->second, first - start, first, stop);
    first = stop;
  }
}

void BoardContents::read(std::size_t window, Address address, std::span<std::uint8_t> bytes) {
  windows_[window].read(address, bytes);
  each_flow(window, address, bytes.size(), [&](LiveFlow& flow, Address first, Address end) {
    if (!flow.in_order) {
      each_round(flow, first, end, [&](auto& round, std::uint64_t place, Address from, Address to) {
        round.read(place, bytes.subspan(from - address, to - from));
      });
      return;
    }
    while (flow.fill && first < end) {
      const std::size_t piece = flow.piece_at(first);
      const auto rest = std::span(flow.filled(piece)).subspan(first - flow.start_of(piece));
      const std::size_t count = std::min<std::size_t>(rest.size(), end - first);
      std::copy_n(rest.begin(), count, &bytes[first - address]);
      first += count;
    }
  });
}

void BoardContents::write(std::size_t window, Address address,
                          std::span<const std::uint8_t> bytes) {
  std::size_t paged_bytes = 0;
  each_flow(window, address, bytes.size(), [&](LiveFlow& flow, Address first, Address end) {
    require(!flow.fill, "the accelerator wrote over an input");
    if (first >= flow.start_of(flow.begun)) {
      begin_piece(flow, flow.piece_at(first));
    }
    if (!flow.in_order) {
      each_round(flow, first, end, [&](auto& round, std::uint64_t place, Address from, Address to) {
        round.write(place, bytes.subspan(from - address, to - from));
      });
      paged_bytes += end - first;
    }
  });
  if (paged_bytes < bytes.size()) {
    windows_[window].write(address, bytes);
  }
}

/// The first write to a piece shows how far the accelerator has come. It has finished all of that
/// output's pieces before the previous one, and all that only earlier loops and rounds read. Where
/// pieces come in no order, the same holds only of whole rounds.
void BoardContents::begin_piece(LiveFlow& flow, std::size_t piece) {
  const std::size_t together = flow.in_order ? 1 : flow.pieces_per_round;
  const std::size_t first = piece - piece % together;
  flow.begun = first + together;
  if (flow.drain && first > 0) {
    retire(flow, first - together);
  }
  const std::size_t round = piece / flow.pieces_per_round;
  for (LiveFlow& other : flows_) {
    if (!other.drain) {
      const std::size_t rounds_over = round + (other.last_loop < flow.first_loop ? 1 : 0);
      retire(other, rounds_over * other.pieces_per_round);
    }
  }
}

/// Drains and forgets the first so many pieces of a flow.
void BoardContents::retire(LiveFlow& flow, std::size_t pieces) {
  for (; flow.retired < pieces; ++flow.retired) {
    const Address start = flow.start_of(flow.retired);
    const Address end = flow.start_of(flow.retired + 1);
    if (flow.drain) {
      std::vector<std::uint8_t> bytes(end - start);
      read(flow.memory, start, bytes);
      flow.drain(flow.retired, bytes);
    }
    flow.recent.remove_if([&](const auto& held) { return held.first <= flow.retired; });
    windows_[flow.memory].discard(std::max(flow.address, start - start % Storage::page_bytes), end);
  }
  flow.paged.erase(flow.paged.begin(), flow.paged.lower_bound(pieces / flow.pieces_per_round));
}

void BoardContents::finish() {
  for (LiveFlow& flow : flows_) {
    if (flow.drain) {
      retire(flow, flow.rounds * flow.pieces_per_round);
    }
  }
}

}  // namespace esesim
