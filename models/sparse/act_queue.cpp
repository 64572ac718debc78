#include "sparse/act_queue.hpp"

#include <fmt/core.h>

namespace esesim::sparse {

ActQueue::ActQueue(const sc_core::sc_module_name& name, const Clock& clock, const Params& params,
                   const Slice& slice)
    : CommandedUnit(name, clock, slice.width),
      pes_(params.pes),
      slice_(slice),
      skips_zeros_(params.skip_zeros) {}

bool ActQueue::begin(const Command& command) {
  last_ = {};
  product_fifo_full_ = 0;
  return command.product().rows > 0;
}

Activity ActQueue::step(const Command& command) {
  if (skips_zeros_ && nonzeros->empty()) {
    return Activity::stalled;
  }
  const auto next_column = static_cast<std::uint32_t>(fifos->now().written);
  const Nonzero next = skips_zeros_
                           ? nonzeros->front()
                           : Nonzero{next_column, next_column + 1 == command.product().columns};
  if (next.column != Nonzero::none) {
    if (fifos->any_full()) {
      ++fifo_full_;
      ++product_fifo_full_;
      stall_.fire(clock());
      return Activity::stalled;
    }
    broadcast(command, next.column);
  }
  if (skips_zeros_) {
    nonzeros->pop();
  }
  fifos->next().closed = next.last;
  if (!next.last) {
    return Activity::worked;
  }
  last_fifo_full_[command.phase_index] = product_fifo_full_;
  return Activity::done;
}

void ActQueue::broadcast(const Command& command, std::uint32_t column) {
  last_.column = column;
  while (column >= command.block(last_.block).end_column) {
    ++last_.block;
  }
  const std::int32_t number = fifos->next().written++;
  fifos->tag(number) = last_;
  std::copy_n(vectors->at(command.product().source + column), slice_.width,
              fifos->activations(number));
  ++broadcasts_;
  push_.fire(clock());
}

std::string ActQueue::waiting_for() const {
  if (!busy()) {
    return {};
  }
  return fifos->any_full() ? fmt::format("room in the FIFOs after column {}", last_.column)
                           : "the non-zero detector";
}

Probes ActQueue::probes() const {
  const auto push = [this] { return push_.high(clock()); };
  Probes probes = {
      unsigned_probe("broadcast", 1, push),
      unsigned_probe("stall", 1, [this] { return stall_.high(clock()); }).as(Probe::Role::main),
      unsigned_probe("column", 32, [this] { return last_.column; }),
  };
  const auto level_bits =
      static_cast<unsigned>(std::bit_width(static_cast<unsigned>(fifos->depth())));
  for (std::size_t pe = 0; pe < pes_; ++pe) {
    const auto level = [this, pe] { return fifos->level(pe); };
    const std::string fifo = fmt::format("fifo{}.", pe);
    const Probe::Role role = pe == 0 ? Probe::Role::main : Probe::Role::detail;
    probes.push_back(unsigned_probe(fifo + "level", level_bits, level).as(role));
    probes.push_back(unsigned_probe(fifo + "push", 1, push).as(role));
    probes.push_back(unsigned_probe(fifo + "pop", 1, [this, pe] {
                       return fifos->popped(clock(), pe);
                     }).as(role));
    probes.push_back(unsigned_probe(fifo + "full", 1, [this, level] {
                       return level() == fifos->depth();
                     }).as(role));
  }
  return probes;
}

}  // namespace esesim::sparse
