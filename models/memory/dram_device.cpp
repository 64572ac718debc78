#include "memory/dram_device.hpp"

#include "common/types.hpp"

namespace esesim {

DramDevice::DramDevice(const DramSpec& spec)
    : bank_gaps_(gaps_within(spec, DramSpec::Scope::bank)),
      group_gaps_(gaps_within(spec, DramSpec::Scope::group)),
      rank_gaps_(gaps_within(spec, DramSpec::Scope::rank)),
      group_banks_(spec.count(DramSpec::Field::bank)),
      tfaw_(spec.tfaw) {
  require(spec.banks() <= max_banks, "the DRAM has more banks than the model can hold");
  if (group_banks_ == spec.banks()) {
    rank_gaps_ = group_gaps_;
    group_banks_ = 0;
  }
  open_rows_.fill(no_row);
}

DramDevice::Gaps DramDevice::gaps_within(const DramSpec& spec, DramSpec::Scope scope) {
  Gaps gaps{};
  for (std::uint8_t earlier = 0; earlier < ops; ++earlier) {
    for (std::uint8_t later = 0; later < ops; ++later) {
      gaps.at(earlier).at(later) = spec.gap(DramOp{earlier}, DramOp{later}, scope);
    }
  }
  return gaps;
}

bool DramDevice::allows(const DramCommand& command) const {
  if (command.clock < earliest(command.op, command.bank)) {
    return false;
  }
  switch (command.op) {
    case DramOp::read:
    case DramOp::write:
      return open_rows_[command.bank] == command.row;
    case DramOp::activate:
      return open_rows_[command.bank] == no_row;
    case DramOp::precharge:
      return open_rows_[command.bank] != no_row;
    case DramOp::refresh:
      return open_banks_ == 0;
    default:
      return true;
  }
}

/// Puts off each kind of command until its gap after `command` has passed.
inline void DramDevice::hold_back(ClockByOp& ready, const Gaps& gaps, DramCommand command) {
  for (std::size_t later = 0; later < ops; ++later) {
    ready.at(later) = std::max(ready.at(later), command.clock + gaps[command.op].at(later));
  }
}

void DramDevice::issue(const DramCommand& command) {
  require(allows(command), "the DRAM controller broke a timing rule");
  hold_back(bank_ready_[command.bank], bank_gaps_, command);
  hold_back(rank_ready_, rank_gaps_, command);
  const unsigned first_of_group = static_cast<unsigned>(command.bank) & ~(group_banks_ - 1);
  for (unsigned offset = 0; offset < group_banks_; ++offset) {
    hold_back(bank_ready_[Bank{first_of_group + offset}], group_gaps_, command);
  }

  if (command.op == DramOp::activate) {
    window_ends_[activates_++ % window_ends_.size()] = command.clock + tfaw_;
    const DramClock oldest_window_end = window_ends_[activates_ % window_ends_.size()];
    rank_ready_[DramOp::activate] = std::max(rank_ready_[DramOp::activate], oldest_window_end);
    open_rows_[command.bank] = command.row;
    ++open_banks_;
  } else if (command.op == DramOp::precharge) {
    open_rows_[command.bank] = no_row;
    --open_banks_;
  } else if (command.op == DramOp::precharge_all) {
    open_rows_.fill(no_row);
    open_banks_ = 0;
  }
}

}  // namespace esesim
