#include "sparse/spmat_read.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace esesim::sparse {

SpmatRead::SpmatRead(const sc_core::sc_module_name& name, const Clock& clock, const Params& params,
                     const Slice& slice)
    : CommandedUnit(name, clock, slice.width),
      params_(params),
      slice_(slice),
      kernels_(lane_kernels(params.fifo_depth)) {
  for (Lanes* lanes : {&address_, &end_, &row_, &tick_, &tally_, &sram_row_}) {
    lanes->resize(padded_lanes(params.pes));
  }
  const auto entry_bits = static_cast<std::int32_t>(params.format.entry_bits());
  const auto code_bits = static_cast<std::int32_t>(params.format.code_bits());
  lanes_ = {.address = address_.data(),
            .end = end_.data(),
            .row = row_.data(),
            .tick = tick_.data(),
            .tally = tally_.data(),
            .sram_row = params.weights == Placement::on_chip ? sram_row_.data() : nullptr,
            .pes = static_cast<std::int32_t>(params.pes),
            .lanes = static_cast<std::int32_t>(tick_.size()),
            .entry_bits = entry_bits,
            .row_bits = static_cast<std::int32_t>(params.entry_row_bits()),
            .index_mask = (1 << params.format.index_bits) - 1,
            .bits_above_entry = 32 - entry_bits,
            .bits_beside_code = 32 - code_bits,
            .codes = 1 << code_bits,
            .sram_shift = std::countr_zero(params.sram_bits)};
  empty_tallies();  // so that a run without products lists its PEs too
}

bool SpmatRead::begin(const Command& order) {
  if (order.product().rows == 0) {
    return false;
  }
  issued_ = {};
  count_until(clock().cycle());
  cycle_ = arrived_bytes_ = 0;
  first_issue_.reset();

  std::ranges::fill(fifos->released(), INT32_MAX);
  std::fill_n(fifos->released().begin(), params_.pes, 0);
  std::ranges::fill(sram_row_, -1);
  lanes_.released = fifos->released().data();
  lanes_.starts = fifos->starts(0);
  lanes_.ends = fifos->ends(0);
  lanes_.place_mask = fifos->place_mask();
  lanes_.pointer_places = fifos->pointer_places();
  lanes_.bytes = weights->bytes();
  lanes_.byte_mask = static_cast<std::uint32_t>(weights->mask());
  lanes_.first_bit = static_cast<std::uint32_t>(order.weights_at * 8);
  lanes_.arrived_rows = 0;
  lanes_.codebook = params_.format.codebook_bits > 0
                        ? &order.program->tables.at(order.product().codebook)
                        : nullptr;
  return true;
}

Activity SpmatRead::step(const Command& order) {
  const ActFifos::Cursors& now = fifos->now();
  sample_inputs(order);
  ++fullest_fifo_[static_cast<std::size_t>(now.written - now.released)];
  fifo_level_sum_ += static_cast<std::uint64_t>(now.written) * params_.pes - issued_.releases;

  Issue& issue = pipeline->issued_in(cycle_);
  kernels_.issue(lanes_, issue, issued_);
  stepped_.fire(clock());
  fifos->note_heads(clock(), issue.place);
  if (!first_issue_ && issued_.worked) {
    first_issue_ = cycle_;
  }

  const std::int32_t oldest = now.released + (issued_.oldest_released ? 1 : 0);
  if (oldest == lanes_.total) {
    finish(order);
    return Activity::done;
  }
  fifos->next().released = oldest;
  if (oldest < now.written) {
    release_weights(order, oldest);
  }
  if (++cycle_ % tally_cycles == 0) {
    empty_tallies();
  }
  return issued_.worked ? Activity::worked : Activity::stalled;
}

void SpmatRead::sample_inputs(const Command& order) {
  const ActFifos::Cursors& now = fifos->now();
  lanes_.oldest = now.released;
  lanes_.looked = now.looked;
  lanes_.total = now.closed ? now.written : INT32_MAX;
  lanes_.starved_tick = tick_of(now.pointers_late ? wait_weights : wait_activation);
  if (std::exchange(arrived_bytes_, weights->arrived()) != weights->arrived() &&
      arrived_bytes_ > order.weights_at) {
    const std::uint64_t bytes =
        std::min(arrived_bytes_ - order.weights_at, order.phase->weights.bytes);
    lanes_.arrived_rows = static_cast<std::int32_t>(
        std::min<std::uint64_t>(bytes * 8 / params_.entry_row_bits(), INT32_MAX));
  }
}

void SpmatRead::empty_tallies() {
  kernels_.empty_tallies(tally_.data(), params_.pes, pe_entries_.first(params_.pes).data(),
                         issued_);
}

/// A column too long for a buffer half is a block of its own. It streams through the buffer, which
/// is then handed back behind the slowest PE that is still in that column.
void SpmatRead::release_weights(const Command& order, std::int32_t oldest) {
  const Block& block = order.block(fifos->tag(oldest).block);
  std::uint32_t row = block.first_row;
  if (block.rows > params_.buffer_entries && block.end_column - block.first_column == 1) {
    std::int32_t slowest = INT32_MAX;
    for (std::size_t pe = 0; pe < params_.pes; ++pe) {
      if (lanes_.released[pe] == oldest) {
        slowest = std::min(slowest, address_[pe] < end_[pe] ? address_[pe] : 0);
      }
    }
    row = std::max(row, static_cast<std::uint32_t>(slowest));
  }
  weights->release(slice_.index, order.weights_at + row * params_.entry_row_bits() / 8);
}

void SpmatRead::finish(const Command& order) {
  fifos->next() = {};
  pipeline->set_last_cycle(cycle_);
  weights->release(slice_.index, order.weights_at + order.phase->weights.bytes);
  idle_since_ = clock().cycle() + 1;
  count_product(order);
}

void SpmatRead::count_product(const Command& order) {
  empty_tallies();
  const auto& cycles = issued_.pe_cycles;
  mac_cycles_ += cycles[mac];
  filler_cycles_ += cycles[filler];
  empty_column_cycles_ += cycles[empty_column];
  idle_cycles_ += cycles[idle];
  wait_weights_cycles_ += cycles[wait_weights];
  wait_activation_cycles_ += cycles[wait_activation];
  starved_by_memory_ += issued_.starved_by_memory;
  sram_reads_ += issued_.sram_reads;
  last_issue_cycles_[order.phase_index] = first_issue_ ? cycle_ + 1 - *first_issue_ : 0;

  const std::size_t streams = slice_.live(order.streams);
  phase_macs_[order.phase_index] += cycles[mac] * streams;
  fillers_ += cycles[filler] * streams;
  if (order.timed && order.step > 0) {
    steady_macs_ += cycles[mac] * streams;
    steady_fillers_ += cycles[filler] * streams;
  }
}

/// The PEs are idle between products.
void SpmatRead::count_until(Cycle end) {
  if (end > idle_since_) {
    idle_cycles_ += (end - idle_since_) * params_.pes;
    idle_since_ = end;
  }
}

std::string SpmatRead::waiting_for() const {
  if (!busy()) {
    return {};
  }
  for (std::size_t pe = 0; pe < params_.pes; ++pe) {
    if (address_[pe] < end_[pe]) {
      return fmt::format("row {} of the weight stream in PE {}; {} rows have arrived", address_[pe],
                         pe, lanes_.arrived_rows);
    }
  }
  return "PtrRead";
}

Probes SpmatRead::probes() const {
  Probes probes;
  for (std::size_t pe = 0; pe < params_.pes; ++pe) {
    const auto state = [this, pe] {
      return stepped_.high(clock())
                 ? std::countr_zero(static_cast<unsigned>(tick_[pe])) / tally_bits
                 : idle;
    };
    const auto issued = [this]() -> const Issue& {
      return pipeline->issued_in(busy() ? cycle_ - 1 : cycle_);
    };
    const auto when = [state](PeState last, auto read) {
      return [=]() -> std::int64_t { return state() != idle && state() <= last ? read() : 0; };
    };
    const auto column = [=, this] { return fifos->tag(issued().place[pe]).column; };
    const auto activation = [=, this] { return fifos->first_activation(issued().place[pe]); };
    const auto weight = [=] { return issued().weight[pe]; };
    const std::string scope = fmt::format("pe{}.", pe);
    probes.push_back(
        state_probe(scope + "state", {pe_state_names.begin(), pe_state_names.end()}, state));
    probes.push_back(unsigned_probe(scope + "column", 32, when(empty_column, column)));
    probes.push_back(
        unsigned_probe(scope + "row", 32, when(filler, [=] { return issued().row[pe]; })));
    probes.push_back(signed_probe(scope + "weight", 16, when(filler, weight)));
    probes.push_back(signed_probe(scope + "activation", 16, when(filler, activation)));
  }
  return probes;
}

}  // namespace esesim::sparse
