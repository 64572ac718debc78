#include "memory/ddr3_probes.hpp"

#include <fmt/core.h>

namespace esesim {

Probes Ddr3Probes::probes() const {
  const auto code = [](const std::optional<DramCommand>& command) {
    return command ? 1 + static_cast<std::int64_t>(command->op) : 0;
  };
  Probes probes = {
      state_probe("command", {"NOP", "RD", "WR", "ACT", "PRE", "PREA", "REF"},
                  [this, code] { return code(command_); }),
      unsigned_probe("command_bank", 3, [this] { return addressed_bank_; }),
      state_probe("data_bus", {"idle", "read", "write"}, [this, code] { return code(data_); }),
  };
  for (unsigned bank = 0; bank < Ddr3Timing::banks; ++bank) {
    const std::string scope = fmt::format("bank{}.", bank);
    probes.push_back(unsigned_probe(scope + "open", 1, [this, bank] { return banks_[bank].open; }));
    probes.push_back(unsigned_probe(scope + "row", 32, [this, bank] { return banks_[bank].row; }));
  }
  return probes;
}

void Ddr3Probes::start() {
  tck_ = sc_core::sc_time(memory_.timing().tck_ps, sc_core::SC_PS).value();
  memory_.watch_commands([this](const DramCommand& command) { note(command); });
}

void Ddr3Probes::note(const DramCommand& command) {
  const std::uint64_t now = sc_core::sc_time_stamp().value();
  command_changes_.push_back({now, command});
  command_changes_.push_back({now + tck_, {}});
  if (command.op == DramOp::read || command.op == DramOp::write) {
    const Ddr3Timing& timing = memory_.timing();
    const std::uint64_t start = now + tck_ * (command.op == DramOp::read ? timing.cl : timing.cwl);
    data_changes_.push_back({start, command});
    data_changes_.push_back({start + tck_ * Ddr3Timing::burst_clocks, {}});
  }
}

std::uint64_t Ddr3Probes::next_change() const {
  const auto first = [](const std::deque<Change>& changes) {
    return changes.empty() ? never : changes.front().time;
  };
  return std::min(first(command_changes_), first(data_changes_));
}

void Ddr3Probes::advance(std::uint64_t time) {
  while (!command_changes_.empty() && command_changes_.front().time <= time) {
    command_ = command_changes_.front().command;
    command_changes_.pop_front();
    if (command_) {
      apply(*command_);
    }
  }
  while (!data_changes_.empty() && data_changes_.front().time <= time) {
    data_ = data_changes_.front().command;
    data_changes_.pop_front();
  }
}

void Ddr3Probes::apply(const DramCommand& command) {
  if (command.op == DramOp::precharge_all || command.op == DramOp::refresh) {
    for (Bank& bank : banks_) {
      bank.open = false;
    }
    return;
  }
  addressed_bank_ = command.bank;
  if (command.op == DramOp::activate) {
    banks_[command.bank] = {true, command.row};
  } else if (command.op == DramOp::precharge) {
    banks_[command.bank].open = false;
  }
}

}  // namespace esesim
