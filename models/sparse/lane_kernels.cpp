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

/// Each issuing lane's entry, in the low bits.
HWY_INLINE Ints read_entries(const IssueLanes& in, Mask issues, Ints address, Ints pe) {
  const Signed d;
  const Unsigned u;
  const auto index = hn::BitCast(u, address) * hn::Set(u, in.pes) + hn::BitCast(u, pe);
  const auto bit = index * hn::Set(u, in.index_bits + in.code_bits) + hn::Set(u, in.first_bit);
  const Ints byte = hn::BitCast(d, hn::ShiftRight<3>(bit) & hn::Set(u, in.byte_mask));
  const auto words = hn::GatherOffset(u, reinterpret_cast<const std::uint32_t*>(in.bytes),
                                      hn::IfThenElseZero(issues, byte));
  return hn::BitCast(d, words >> (bit & hn::Set(u, 7)));
}

HWY_INLINE Ints decode_weights(const IssueLanes& in, Ints entries) {
  const Signed d;
  const Ints top = hn::ShiftLeftSame(entries, 32 - in.index_bits - in.code_bits);
  const Ints code = hn::ShiftRightSame(top, 32 - in.code_bits);
  return in.codebook == nullptr
             ? code
             : hn::GatherIndex(d, in.codebook, code & hn::Set(d, (1 << in.code_bits) - 1));
}

/// The entry memory is read only when an entry ends in another row than the last one read.
HWY_INLINE std::uint32_t read_sram(const IssueLanes& in, Mask issues, Ints address, int lane) {
  const Signed d;
  const Ints bits = hn::Set(d, in.index_bits + in.code_bits);
  const Ints row = hn::ShiftRightSame(address * bits + bits - hn::Set(d, 1), in.sram_shift);
  const Ints last = hn::Load(d, in.sram_row + lane);
  hn::Store(hn::IfThenElse(issues, row, last), d, in.sram_row + lane);
  return count(hn::AndNot(row == last, issues));
}

/// Gives each lane that `takes` a column its pointers. Gathers are slow, so a shallow FIFO's places
/// are tried in turn.
HWY_INLINE void take_pointers(const IssueLanes& in, int lane, Mask takes, Ints released,
                              Ints& address, Ints& end) {
  const Signed d;
  if (in.depth > 16) {
    const Ints slot =
        (released & hn::Set(d, in.place_mask)) * hn::Set(d, in.lanes) + hn::Iota(d, lane);
    address = hn::IfThenElse(takes, hn::GatherIndex(d, in.starts, slot), address);
    end = hn::IfThenElse(takes, hn::GatherIndex(d, in.ends, slot), end);
    return;
  }
  const Ints wanted = hn::IfThenElse(takes, released, hn::Set(d, -1));
  Ints broadcast = hn::Set(d, in.oldest);
  for (std::int32_t number = in.oldest; number < in.oldest + in.depth; ++number) {
    const std::int32_t slot = (number & in.place_mask) * in.lanes + lane;
    address = hn::IfThenElse(wanted == broadcast, hn::Load(d, in.starts + slot), address);
    end = hn::IfThenElse(wanted == broadcast, hn::Load(d, in.ends + slot), end);
    broadcast = broadcast + hn::Set(d, 1);
  }
}

void issue_entries(const IssueLanes& HWY_RESTRICT in, Issue& issue,
                   IssueSummary& HWY_RESTRICT summary) {
  const Signed d;
  std::array<std::uint32_t, pe_states> pes_in = {};
  std::uint32_t releases = 0;
  std::uint32_t on_oldest = 0;
  for (int lane = 0; lane < in.lanes; lane += static_cast<int>(hn::Lanes(d))) {
    const Ints pe = hn::Iota(d, lane);
    const Mask present = pe < hn::Set(d, in.pes);
    Ints released = hn::Load(d, in.released + lane);
    Ints address = hn::Load(d, in.address + lane);
    Ints end = hn::Load(d, in.end + lane);

    const Mask has_column = hn::And(present, released < hn::Set(d, in.looked));
    const Mask takes = hn::And(has_column, address == end);
    take_pointers(in, lane, takes, released, address, end);
    const Mask has_entry = address < end;
    const Mask issues = hn::And(has_entry, address < hn::Set(d, in.arrived_rows));
    const Ints entries = read_entries(in, issues, address, pe);
    if (in.sram_row != nullptr) {
      summary.sram_reads += read_sram(in, issues, address, lane);
    }

    const Ints weight = hn::IfThenElseZero(issues, decode_weights(in, entries));
    const Ints skipped = entries & hn::Set(d, (1 << in.index_bits) - 1);
    const Ints row = hn::IfThenElse(takes, pe - hn::Set(d, in.pes), hn::Load(d, in.row + lane)) +
                     hn::IfThenElseZero(issues, (skipped + hn::Set(d, 1)) * hn::Set(d, in.pes));
    hn::Store(row, d, in.row + lane);
    hn::Store(weight, d, issue.weight.data() + lane);
    hn::Store(hn::IfThenElse(issues, row, pe), d, issue.row.data() + lane);
    hn::Store(released & hn::Set(d, in.place_mask), d, issue.place.data() + lane);
    hn::Store(count_up(issues, hn::Load(d, in.entries + lane)), d, in.entries + lane);

    const Mask unfinished = hn::And(present, released < hn::Set(d, in.total));
    const Mask starved = hn::AndNot(has_column, unfinished);
    const Mask zero = weight == hn::Zero(d);
    Ints state = hn::Zero(d);
    const auto note = [&](PeState which, Mask where) HWY_ATTR {
      pes_in[which] += count(where);
      state = hn::IfThenElse(where, hn::Set(d, which), state);
    };
    note(mac, hn::Not(zero));
    note(filler, hn::And(issues, zero));
    note(empty_column, hn::AndNot(has_entry, takes));
    note(idle, hn::AndNot(unfinished, present));
    note(wait_weights, hn::AndNot(issues, has_entry));
    if (in.pointers_late) {
      note(wait_weights, starved);
    } else {
      note(wait_activation, starved);
    }
    hn::Store(state, d, in.state + lane);

    address = count_up(issues, address);
    const Mask ends_column = hn::And(has_column, address == end);
    released = count_up(ends_column, released);
    releases += count(ends_column);
    on_oldest += count(hn::And(present, released == hn::Set(d, in.oldest)));
    hn::Store(released, d, in.released + lane);
    hn::Store(address, d, in.address + lane);
    hn::Store(end, d, in.end + lane);
  }
  for (std::size_t state = 0; state < pe_states; ++state) {
    summary.pe_cycles[state] += pes_in[state];
  }
  summary.releases += releases;
  summary.oldest_released = on_oldest == 0;
  summary.worked = pes_in[mac] + pes_in[filler] + pes_in[empty_column] > 0;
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
void accumulate_one_stream(const Issue& issue, const std::int32_t* activations, const Sums& sums) {
  const std::int32_t* weights = issue.weight.data();
  const std::int32_t* rows = issue.row.data();
  const std::int32_t* places = issue.place.data();
  std::int64_t* wide = sums.wide;
  for (std::size_t first = 0, lanes = issue.weight.size(); first < lanes; first += lane_multiple) {
    for (std::size_t lane = first; lane < first + lane_multiple; ++lane) {
      wide[rows[lane]] += std::int64_t{weights[lane]} * activations[places[lane]];
    }
  }
}

HWY_INLINE void multiply_add(std::int32_t weight, const std::int32_t* activations,
                             std::size_t width, std::int32_t* sums) {
  const Signed d;
  std::size_t i = 0;
  for (; i + hn::Lanes(d) <= width; i += hn::Lanes(d)) {
    hn::StoreU(hn::LoadU(d, sums + i) + hn::Set(d, weight) * hn::LoadU(d, activations + i), d,
               sums + i);
  }
  for (; i < width; ++i) {
    sums[i] += weight * activations[i];
  }
}

HWY_INLINE void accumulate_streams(const Issue& issue, const std::int32_t* activations,
                                   std::size_t width, const Sums sums) {
  const std::size_t lanes = issue.weight.size();
  const std::int32_t* weights = issue.weight.data();
  const std::int32_t* rows = issue.row.data();
  const std::int32_t* places = issue.place.data();
  for (std::size_t first = 0; first < lanes; first += 64) {
    for (auto left = lanes_with_weights(weights + first, std::min<std::size_t>(64, lanes - first));
         left != 0; left &= left - 1) {
      const std::size_t lane = first + static_cast<std::size_t>(std::countr_zero(left));
      const auto row = static_cast<std::size_t>(rows[lane]);
      sums.make_room(row, weights[lane]);
      multiply_add(weights[lane], activations + static_cast<std::size_t>(places[lane]) * width,
                   width, sums.narrow + row * width);
    }
  }
}

void accumulate_products(const Issue& issue, const std::int32_t* activations, const Sums& sums) {
  if (sums.width == 1) {
    accumulate_one_stream(issue, activations, sums);
  } else if (sums.width == 32) {  // spelt out, so that the inner loop unrolls
    accumulate_streams(issue, activations, 32, sums);
  } else {
    accumulate_streams(issue, activations, sums.width, sums);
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

LaneKernels choose_lane_kernels() {
  return {issue_entries, accumulate_products, drain_rows, unpack_pointer_row};
}

}  // namespace esesim::sparse::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace esesim::sparse {

HWY_EXPORT(choose_lane_kernels);

LaneKernels lane_kernels() { return HWY_DYNAMIC_DISPATCH(choose_lane_kernels)(); }

}  // namespace esesim::sparse
#endif
