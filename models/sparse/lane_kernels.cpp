#include "sparse/lane_kernels.hpp"

#include <bit>
#include <cstring>
#include <utility>

#include "common/bits.hpp"

// Highway compiles this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sparse/lane_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace esesim::sparse::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Signed = hn::CappedTag<std::int32_t, lane_multiple>;
using Unsigned = hn::RebindToUnsigned<Signed>;
using Ints = hn::Vec<Signed>;
using Mask = hn::Mask<Signed>;

HWY_INLINE Ints count_up(Mask where, Ints counter) {
  return counter - hn::VecFromMask(Signed(), where);
}

HWY_INLINE std::uint32_t count(Mask mask) {
  return static_cast<std::uint32_t>(hn::CountTrue(Signed(), mask));
}

/// `table[index]` in each lane. A table that fits a vector needs no gather, which is slow.
HWY_INLINE Ints look_up_lanes(const std::int32_t* table, std::int32_t size, Ints index) {
  const Signed d;
  if (size == static_cast<std::int32_t>(hn::Lanes(d))) {
    return hn::TableLookupLanes(hn::LoadU(d, table), hn::IndicesFromVec(d, index));
  }
  return hn::GatherIndex(d, table, index);
}

/// A tree of multiplexers over `places` rows that lie `stride` apart: each lane's own row.
template <std::int32_t places>
HWY_INLINE Ints multiplex(const std::int32_t* rows, std::ptrdiff_t stride, Ints place) {
  const Signed d;
  if constexpr (places == 1) {
    return hn::Load(d, rows);
  } else {
    return hn::IfThenElse(hn::TestBit(place, hn::Set(d, places / 2)),
                          multiplex<places / 2>(rows + places / 2 * stride, stride, place),
                          multiplex<places / 2>(rows, stride, place));
  }
}

/// The pointers beside each lane's current broadcast. `places` is 0 for FIFOs too deep for a tree.
template <std::int32_t places>
HWY_INLINE Ints pointers_of(const IssueLanes& in, const std::int32_t* rows, std::ptrdiff_t lane,
                            Ints released) {
  const Signed d;
  if constexpr (places > 0) {
    return multiplex<places>(rows + lane, in.lanes, released);
  } else {
    const Ints place = released & hn::Set(d, in.pointer_places - 1);
    return hn::GatherIndex(d, rows + lane, place * hn::Set(d, in.lanes) + hn::Iota(d, 0));
  }
}

/// Each issuing lane's entry, in the low bits.
HWY_INLINE Ints read_entries(const IssueLanes& in, Mask issues, Ints address, Ints pe) {
  const Signed d;
  const Unsigned u;
  const auto bit = hn::BitCast(u, address) * hn::Set(u, in.row_bits) +
                   (hn::BitCast(u, pe) * hn::Set(u, in.entry_bits) + hn::Set(u, in.first_bit));
  const Ints byte = hn::BitCast(d, hn::ShiftRight<3>(bit) & hn::Set(u, in.byte_mask));
  const auto words = hn::GatherOffset(u, reinterpret_cast<const std::uint32_t*>(in.bytes),
                                      hn::IfThenElseZero(issues, byte));
  return hn::BitCast(d, words >> (bit & hn::Set(u, 7)));
}

HWY_INLINE Ints decode_weights(const IssueLanes& in, Ints entries) {
  const Signed d;
  const Ints code = (entries << hn::Set(d, in.bits_above_entry)) >> hn::Set(d, in.bits_beside_code);
  return in.codebook == nullptr
             ? code
             : look_up_lanes(in.codebook, in.codes, code & hn::Set(d, in.codes - 1));
}

/// The entry memory is read only when an entry ends in another row than the last one read.
HWY_INLINE std::uint32_t read_sram(const IssueLanes& in, Mask issues, Ints address,
                                   std::ptrdiff_t lane) {
  const Signed d;
  const Ints bits = hn::Set(d, in.entry_bits);
  const Ints row = (address * bits + (bits - hn::Set(d, 1))) >> hn::Set(d, in.sram_shift);
  const Ints last = hn::Load(d, in.sram_row + lane);
  hn::Store(hn::IfThenElse(issues, row, last), d, in.sram_row + lane);
  return count(hn::AndNot(row == last, issues));
}

template <std::int32_t places>
void issue_entries(const IssueLanes& HWY_RESTRICT in, Issue& issue,
                   IssueSummary& HWY_RESTRICT summary) {
  const Signed d;
  std::int32_t* weights = issue.weight.data();
  std::int32_t* rows = issue.row.data();
  std::int32_t* issued_places = issue.place.data();
  std::uint32_t releases = 0;
  Mask on_oldest = hn::FirstN(d, 0);
  Mask worked = on_oldest;
  Mask late = on_oldest;
  Ints starved = hn::Zero(d);
  Ints pe = hn::Iota(d, 0);
  for (std::ptrdiff_t lane = 0; lane < in.lanes;
       lane += hn::Lanes(d), pe = pe + hn::Set(d, hn::Lanes(d))) {
    Ints released = hn::Load(d, in.released + lane);
    Ints address = hn::Load(d, in.address + lane);
    Ints end = hn::Load(d, in.end + lane);
    hn::Store(released & hn::Set(d, in.place_mask), d, issued_places + lane);

    // Control.
    const Mask unfinished = released < hn::Set(d, in.total);
    const Mask has_column = released < hn::Set(d, in.looked);
    const Mask takes = hn::And(has_column, address == end);
    address = hn::IfThenElse(takes, pointers_of<places>(in, in.starts, lane, released), address);
    end = hn::IfThenElse(takes, pointers_of<places>(in, in.ends, lane, released), end);
    const Mask has_entry = address < end;
    const Mask issues = hn::And(has_entry, address < hn::Set(d, in.arrived_rows));
    const Ints next_address = count_up(issues, address);
    const Mask ends_column = hn::And(has_column, next_address == end);
    released = count_up(ends_column, released);
    hn::Store(released, d, in.released + lane);
    hn::Store(next_address, d, in.address + lane);
    hn::Store(end, d, in.end + lane);
    releases += count(ends_column);
    on_oldest = hn::Or(on_oldest, released == hn::Set(d, in.oldest));
    worked = hn::Or(worked, hn::Or(issues, ends_column));
    late = hn::Or(late, hn::AndNot(issues, has_entry));
    starved = count_up(hn::AndNot(has_column, unfinished), starved);
    if (in.sram_row != nullptr) {
      summary.sram_reads += read_sram(in, issues, address, lane);
    }

    // Decoding.
    const Ints entries = read_entries(in, issues, address, pe);
    const Ints weight = hn::IfThenElseZero(issues, decode_weights(in, entries));
    const Ints longest_skip = hn::Set(d, in.index_mask);
    const Ints skipped = entries & longest_skip;
    // A weight that rounded to zero is no filler: a filler skips all it can, to reach another
    // entry.
    const Mask is_filler =
        hn::AndNot(ends_column, hn::And(weight == hn::Zero(d), skipped == longest_skip));
    const Ints pes = hn::Set(d, in.pes);
    const Ints row = hn::IfThenElse(takes, pe - pes, hn::Load(d, in.row + lane)) +
                     hn::IfThenElseZero(issues, skipped * pes + pes);
    hn::Store(row, d, in.row + lane);
    hn::Store(weight, d, weights + lane);
    hn::Store(hn::IfThenElse(issues, row, pe), d, rows + lane);

    // Each line narrows down the one before.
    Ints state = hn::IfThenElse(unfinished, hn::Set(d, in.starved_tick), hn::Set(d, tick_of(idle)));
    state = hn::IfThenElse(has_column, hn::Set(d, tick_of(empty_column)), state);
    state = hn::IfThenElse(has_entry, hn::Set(d, tick_of(wait_weights)), state);
    state = hn::IfThenElse(issues, hn::Set(d, tick_of(filler)), state);
    state = hn::IfThenElse(hn::AndNot(is_filler, issues), hn::Set(d, tick_of(mac)), state);
    hn::Store(state, d, in.tick + lane);
    hn::Store(hn::Load(d, in.tally + lane) + state, d, in.tally + lane);
  }
  if (!hn::AllFalse(d, late) && in.starved_tick == tick_of(wait_activation)) {
    summary.starved_by_memory +=
        static_cast<std::uint64_t>(hn::GetLane(hn::SumOfLanes(d, starved)));
  }
  summary.releases += releases;
  summary.oldest_released = hn::AllFalse(d, on_oldest);
  summary.worked = !hn::AllFalse(d, worked);
}

void empty_tallies(std::int32_t* tallies, std::size_t pes, std::uint64_t* HWY_RESTRICT entries,
                   IssueSummary& summary) {
  const auto field = [&](std::size_t pe, std::size_t state) {
    return (tallies[pe] >> (tally_bits * state)) & tally_cycles;
  };
  for (std::size_t state = 0; state < pe_states; ++state) {
    std::int32_t cycles = 0;
    for (std::size_t pe = 0; pe < pes; ++pe) {
      cycles += field(pe, state);
    }
    summary.pe_cycles[state] += static_cast<std::uint64_t>(cycles);
  }
  for (std::size_t pe = 0; pe < pes; ++pe) {
    entries[pe] += static_cast<std::uint64_t>(field(pe, mac) + field(pe, filler));
  }
  std::fill_n(tallies, padded_lanes(pes), 0);
}

/// A bit for each of up to 64 lanes that holds a weight.
HWY_INLINE std::uint64_t lanes_with_weights(const std::int32_t* weights, std::size_t lanes) {
  const Signed d;
  std::uint64_t mask = 0;
  for (std::size_t lane = 0; lane < lanes; lane += hn::Lanes(d)) {
    std::uint64_t bits = 0;
    hn::StoreMaskBits(d, hn::Load(d, weights + lane) != hn::Zero(d),
                      reinterpret_cast<std::uint8_t*>(&bits));
    mask |= bits << lane;
  }
  return mask;
}

/// A lane without a weight adds zero, which costs less than a branch.
void accumulate_one_stream(const Issue& issue, const Activations& activations, const Sums& sums) {
  const Signed d;
  const std::int32_t* rows = issue.row.data();
  std::int64_t* wide = sums.wide;
  for (std::size_t first = 0, lanes = issue.weight.size(); first < lanes; first += lane_multiple) {
    HWY_ALIGN std::array<std::int32_t, lane_multiple> products;
    for (std::size_t i = 0; i < lane_multiple; i += hn::Lanes(d)) {
      const Ints activation = look_up_lanes(activations.values, activations.places,
                                            hn::Load(d, &issue.place[first + i]));
      hn::Store(hn::Load(d, &issue.weight[first + i]) * activation, d, &products[i]);
    }
    asm("" : "+m"(products));  // loading the lanes back costs less than extracting them
    for (std::size_t i = 0; i < lane_multiple; ++i) {
      wide[rows[first + i]] += products[i];
    }
  }
}

/// Takes the streams in the widest vectors that fit, then in ever narrower ones.
template <std::size_t most = lane_multiple>
HWY_INLINE void multiply_add(std::int32_t weight, const std::int32_t* activations,
                             std::size_t width, std::int32_t* sums) {
  const hn::CappedTag<std::int32_t, most> d;
  const std::size_t whole = width - width % hn::Lanes(d);
  for (std::size_t i = 0; i < whole; i += hn::Lanes(d)) {
    hn::StoreU(hn::LoadU(d, sums + i) + hn::Set(d, weight) * hn::LoadU(d, activations + i), d,
               sums + i);
  }
  if constexpr (most > 1) {
    if (whole < width) {
      multiply_add<most / 4>(weight, activations + whole, width - whole, sums + whole);
    }
  }
}

HWY_INLINE void accumulate_streams(const Issue& issue, const std::int32_t* activations,
                                   std::size_t width, const Sums sums) {
  const std::size_t lanes = issue.weight.size();
  const std::int32_t* weights = issue.weight.data();
  const std::int32_t* rows = issue.row.data();
  const std::int32_t* places = issue.place.data();
  const auto accumulate = [&](std::size_t lane) HWY_ATTR {
    const std::int32_t weight = weights[lane];
    const auto row = static_cast<std::size_t>(rows[lane]);
    const std::int32_t* activation = activations + static_cast<std::size_t>(places[lane]) * width;
    sums.make_room(row, weight);
    multiply_add(weight, activation, width, sums.narrow + row * width);
  };
  for (std::size_t first = 0; first < lanes; first += 64) {
    const std::size_t group = std::min<std::size_t>(64, lanes - first);
    auto left = lanes_with_weights(weights + first, group);
    // When most lanes are busy, adding the others' zeros costs less than a mispredicted branch.
    if (static_cast<std::size_t>(std::popcount(left)) * 2 > group) {
      for (std::size_t lane = first; lane < first + group; ++lane) {
        accumulate(lane);
      }
      continue;
    }
    for (; left != 0; left &= left - 1) {
      accumulate(first + static_cast<std::size_t>(std::countr_zero(left)));
    }
  }
}

void accumulate_products(const Issue& issue, const Activations& activations, const Sums& sums) {
  if (sums.width == 1) {
    accumulate_one_stream(issue, activations, sums);
  } else if (sums.width == 32) {  // spelt out, so that the inner loop unrolls
    accumulate_streams(issue, activations.values, 32, sums);
  } else {
    accumulate_streams(issue, activations.values, sums.width, sums);
  }
}

HWY_INLINE void drain_streams(const Sums sums, std::size_t row, std::size_t width,
                              std::int64_t* HWY_RESTRICT out) {
  for (std::size_t i = 0; i < width; ++i) {
    out[i] = std::exchange(sums.narrow[row * width + i], 0);
  }
  if ((std::exchange(sums.loads[row], 0) & Sums::spilled) != 0) {
    for (std::size_t i = 0; i < width; ++i) {
      out[i] += std::exchange(sums.wide[row * width + i], 0);
    }
  }
}

void drain_rows(const Sums& sums, std::size_t first, std::size_t rows,
                std::int64_t* HWY_RESTRICT out) {
  for (std::size_t row = first; row < first + rows; ++row, out += sums.width) {
    if (sums.width == 1) {
      *out = std::exchange(sums.wide[row], 0);
    } else if (sums.width == 32) {
      drain_streams(sums, row, 32, out);
    } else {
      drain_streams(sums, row, sums.width, out);
    }
  }
}

void unpack_pointer_row(const std::uint8_t* ring, std::uint64_t byte_mask, std::uint64_t first_bit,
                        unsigned bits, std::size_t pes, std::int32_t base,
                        std::int32_t* HWY_RESTRICT out) {
  const std::uint64_t first_byte = (first_bit / 8) & byte_mask;
  if (bits == 16 && first_byte + 2 * pes - 1 <= byte_mask) {
    for (std::size_t pe = 0; pe < pes; ++pe) {
      std::uint16_t pointer = 0;
      std::memcpy(&pointer, ring + first_byte + 2 * pe, sizeof pointer);
      out[pe] = base + pointer;
    }
    return;
  }
  for (std::size_t pe = 0; pe < pes; ++pe) {
    const std::uint64_t bit = first_bit + pe * bits;
    out[pe] =
        base + static_cast<std::int32_t>(read_bits(ring + ((bit / 8) & byte_mask), bit % 8, bits));
  }
}

LaneKernels choose_lane_kernels(std::size_t fifo_depth) {
  const std::array by_depth = {issue_entries<1>, issue_entries<2>,  issue_entries<4>,
                               issue_entries<8>, issue_entries<16>, issue_entries<0>};
  const auto level = static_cast<std::size_t>(std::countr_zero(std::bit_ceil(fifo_depth)));
  return {by_depth.at(std::min(level, by_depth.size() - 1)), empty_tallies, accumulate_products,
          drain_rows, unpack_pointer_row};
}

}  // namespace esesim::sparse::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace esesim::sparse {

HWY_EXPORT(choose_lane_kernels);

LaneKernels lane_kernels(std::size_t fifo_depth) {
  return HWY_DYNAMIC_DISPATCH(choose_lane_kernels)(fifo_depth);
}

}  // namespace esesim::sparse
#endif
