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
      unsigned_probe(
          "command_bank", 3,
          [this] { return command_ && command_->op < DramOp::precharge_all ? command_->bank : 0; }),
      state_probe("data_bus", {"idle", "read", "write"}, [this, code] { return code(data_); }),
  };
  for (unsigned bank = 0; bank < Ddr3Timing::banks; ++bank) {
    const std::string scope = fmt::format("bank{}.", bank);
    const auto open = [this, bank] { return open_rows_[bank] != Ddr3Device::closed; };
    probes.push_back(unsigned_probe(scope + "open", 1, open));
    probes.push_back(
        unsigned_probe(scope + "row", 32, [=, this] { return open() ? open_rows_[bank] : 0; }));
  }
  return probes;
}

void Ddr3Probes::start() {
  tck_ = sc_core::sc_time(memory_.timing().tck_ps, sc_core::SC_PS).value();
  memory_.watch_commands([this](const DramCommand& command) { note(command); });
  for (unsigned bank = 0; bank < Ddr3Timing::banks; ++bank) {
    open_rows_[bank] = memory_.device().open_row(bank);
  }
}

sc_core::sc_time Ddr3Probes::settling_time() const {
  const Ddr3Timing& timing = memory_.timing();
  return sc_core::sc_time(timing.tck_ps, sc_core::SC_PS) * (timing.cl + Ddr3Timing::burst_clocks);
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
  if (command.op == DramOp::activate) {
    open_rows_[command.bank] = command.row;
  } else if (command.op == DramOp::precharge) {
    open_rows_[command.bank] = Ddr3Device::closed;
  } else if (command.op == DramOp::precharge_all) {
    open_rows_.fill(Ddr3Device::closed);
  }
}

}  // namespace esesim
