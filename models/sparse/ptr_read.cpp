#include "sparse/ptr_read.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace esesim::sparse {

PtrRead::PtrRead(const sc_core::sc_module_name& name, const Clock& clock, const Params& params,
                 const Slice& slice)
    : CommandedUnit(name, clock, slice.width),
      params_(params),
      slice_(slice),
      pe_work_(params.pes) {}

bool PtrRead::begin(const Command& command) {
  half_end_ = params_.buffer_pointers;
  return command.product().rows > 0;
}

Activity PtrRead::step(const Command& command) {
  const ActFifos::Cursors& now = fifos->now();
  const bool reads = now.looked_up < now.written && look_ahead(command);
  if (now.closed && now.looked_up + (reads ? 1 : 0) == now.written) {
    pointers->release(slice_.index, command.pointers_at + command.phase->pointers.bytes);
    busiest_pe_ += std::ranges::max(pe_work_);
    std::ranges::fill(pe_work_, 0);
    return Activity::done;
  }
  return reads ? Activity::worked : Activity::stalled;
}

bool PtrRead::look_ahead(const Command& command) {
  const std::int32_t number = fifos->now().looked_up;
  const ActFifos::Tag tag = fifos->tag(number);
  const std::uint32_t row = tag.column + tag.block;  // Every block has one extra row of pointers.
  const std::uint64_t row_bits = params_.pointer_row_bits();
  if (row >= half_end_) {
    const std::uint32_t half_start = row - row % params_.buffer_pointers;
    half_end_ = half_start + params_.buffer_pointers;
    pointers->release(slice_.index, command.pointers_at + half_start * row_bits / 8);
  }

  const std::uint64_t first_bit = command.pointers_at * 8 + row * row_bits;
  ActFifos::Cursors& next = fifos->next();
  next.pointers_late = first_bit + 2 * row_bits > pointers->arrived() * 8;
  if (next.pointers_late) {
    return false;
  }
  const auto unpack = [&](std::uint64_t bit, std::int32_t* out) {
    kernels_.unpack_pointers(pointers->bytes(), pointers->mask(), bit, params_.format.pointer_bits,
                             params_.pes,
                             static_cast<std::int32_t>(command.block(tag.block).first_row), out);
  };
  unpack(first_bit, fifos->starts(number));
  unpack(first_bit + row_bits, fifos->ends(number));
  count_work(fifos->starts(number), fifos->ends(number));
  ++next.looked_up;
  reads_ += params_.pes;
  read_.fire(clock());
  return true;
}

/// A column costs a PE a cycle for each entry, and one if it has none.
void PtrRead::count_work(const std::int32_t* starts, const std::int32_t* ends) {
  for (std::size_t pe = 0; pe < pe_work_.size(); ++pe) {
    pe_work_[pe] += static_cast<std::uint32_t>(std::max(ends[pe] - starts[pe], 1));
  }
}

std::string PtrRead::waiting_for() const {
  if (!busy()) {
    return {};
  }
  return fifos->now().pointers_late
             ? fmt::format("the pointers of column {}", fifos->tag(fifos->now().looked_up).column)
             : "a broadcast";
}

Probes PtrRead::probes() const {
  return {unsigned_probe("read", 1, [this] { return read_.high(clock()); }),
          unsigned_probe("late", 1, [this] { return fifos->now().pointers_late; })};
}

}  // namespace esesim::sparse
