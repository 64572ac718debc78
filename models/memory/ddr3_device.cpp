#include "memory/ddr3_device.hpp"

#include "common/types.hpp"

namespace esesim {

Ddr3Device::Ddr3Device(const Ddr3Timing& timing) : tfaw_(timing.tfaw) {
  using enum DramOp;
  enum class Scope : std::uint8_t { bank, rank };
  using enum Scope;
  struct Rule {
    DramOp earlier, later;
    Scope scope;
    unsigned gap;
  };
  const Ddr3Timing& t = timing;
  const unsigned write_end = t.cwl + Ddr3Timing::burst_clocks;
  const std::initializer_list<Rule> rules = {
      {activate, read, bank, t.trcd},
      {activate, write, bank, t.trcd},
      {activate, precharge, bank, t.tras},
      {activate, activate, bank, t.trc},
      {precharge, activate, bank, t.trp},
      {read, precharge, bank, t.trtp},
      {write, precharge, bank, write_end + t.twr},
      {activate, activate, rank, t.trrd},
      {read, read, rank, t.tccd},
      {write, write, rank, t.tccd},
      {read, write, rank, t.cl + t.tccd + 2 - t.cwl},
      {write, read, rank, write_end + t.twtr},
      {activate, precharge_all, rank, t.tras},
      {read, precharge_all, rank, t.trtp},
      {write, precharge_all, rank, write_end + t.twr},
      {precharge_all, activate, rank, t.trp},
      {precharge_all, refresh, rank, t.trp},
      {precharge, refresh, rank, t.trp},
      {refresh, activate, rank, t.trfc},
      {refresh, refresh, rank, t.trfc},
  };
  for (ByOp& gaps : rank_gaps_) {
    gaps.fill(1);  // one command bus
  }
  for (const Rule& rule : rules) {
    auto& gaps = rule.scope == bank ? bank_gaps_ : rank_gaps_;
    gaps[static_cast<std::size_t>(rule.earlier)][static_cast<std::size_t>(rule.later)] = rule.gap;
  }
  open_rows_.fill(closed);
}

bool Ddr3Device::allows(const DramCommand& command) const {
  if (command.clock < earliest(command.op, command.bank)) {
    return false;
  }
  switch (command.op) {
    case DramOp::read:
    case DramOp::write:
      return open_rows_[command.bank] == command.row;
    case DramOp::activate:
      return open_rows_[command.bank] == closed;
    case DramOp::precharge:
      return open_rows_[command.bank] != closed;
    case DramOp::refresh:
      return open_banks_ == 0;
    default:
      return true;
  }
}

void Ddr3Device::issue(const DramCommand& command) {
  require(allows(command), "the DDR3 controller broke a timing rule");
  const auto earlier = static_cast<std::size_t>(command.op);
  ByOp& bank_ready = bank_ready_[command.bank];
  for (std::size_t later = 0; later < ops; ++later) {
    bank_ready[later] = std::max(bank_ready[later], command.clock + bank_gaps_[earlier][later]);
    rank_ready_[later] = std::max(rank_ready_[later], command.clock + rank_gaps_[earlier][later]);
  }
  if (command.op == DramOp::activate) {
    window_ends_[activates_++ % window_ends_.size()] = command.clock + tfaw_;
    rank_ready_[earlier] =
        std::max(rank_ready_[earlier], window_ends_[activates_ % window_ends_.size()]);
    open_rows_[command.bank] = command.row;
    ++open_banks_;
  } else if (command.op == DramOp::precharge) {
    open_rows_[command.bank] = closed;
    --open_banks_;
  } else if (command.op == DramOp::precharge_all) {
    open_rows_.fill(closed);
    open_banks_ = 0;
  }
}

}  // namespace esesim
