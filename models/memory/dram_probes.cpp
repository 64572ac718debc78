#include "memory/dram_probes.hpp"

#include <fmt/core.h>

#include <bit>

namespace esesim {

Probes DramProbes::probes() const {
  const auto code = [](const std::optional<DramCommand>& command) {
    return command ? 1 + static_cast<std::int64_t>(command->op) : 0;
  };
  const auto command_bank = [this] {
    const bool names_a_bank = command_ && command_->op < DramOp::precharge_all;
    return names_a_bank ? static_cast<unsigned>(command_->bank) : 0;
  };
  const unsigned banks = memory_.spec().banks();
  Probes probes = {
      state_probe("command", {"NOP", "RD", "WR", "ACT", "PRE", "PREA", "REF"},
                  [this, code] { return code(command_); }),
      unsigned_probe("command_bank", std::bit_width(banks - 1), command_bank),
      state_probe("data_bus", {"idle", "read", "write"}, [this, code] { return code(data_); }),
  };
  for (unsigned bank = 0; bank < banks; ++bank) {
    const auto row = [this, bank] { return device_.open_row(Bank{bank}); };
    const auto open = [row] { return row() != DramDevice::no_row; };
    probes.push_back(unsigned_probe(fmt::format("bank{}.open", bank), 1, open));
    probes.push_back(unsigned_probe(fmt::format("bank{}.row", bank), 32, [row, open] {
      return open() ? static_cast<std::uint32_t>(row()) : 0;
    }));
  }
  return probes;
}

void DramProbes::start() {
  tck_ = sc_core::sc_time(memory_.spec().tck_ps, sc_core::SC_PS).value();
  memory_.watch_commands([this](const DramCommand& command) { note(command); });
  device_ = memory_.device();
}

sc_core::sc_time DramProbes::settling_time() const {
  const DramSpec& spec = memory_.spec();
  return sc_core::sc_time(spec.tck_ps, sc_core::SC_PS) * (spec.read_latency + spec.burst_clocks);
}

void DramProbes::note(const DramCommand& command) {
  const Ticks now = sc_core::sc_time_stamp().value();
  command_changes_.push_back({now, command});
  command_changes_.push_back({now + tck_, {}});
  if (command.op == DramOp::read || command.op == DramOp::write) {
    const Ticks start = now + tck_ * memory_.spec().latency(command.op == DramOp::write);
    data_changes_.push_back({start, command});
    data_changes_.push_back({start + tck_ * memory_.spec().burst_clocks, {}});
  }
}

Ticks DramProbes::next_change() const {
  const auto first = [](const std::deque<Change>& changes) {
    return changes.empty() ? never : changes.front().time;
  };
  return std::min(first(command_changes_), first(data_changes_));
}

void DramProbes::advance(Ticks time) {
  while (!command_changes_.empty() && command_changes_.front().time <= time) {
    command_ = command_changes_.front().command;
    command_changes_.pop_front();
    if (command_) {
      device_.issue(*command_);
    }
  }
  while (!data_changes_.empty() && data_changes_.front().time <= time) {
    data_ = data_changes_.front().command;
    data_changes_.pop_front();
  }
}

}  // namespace esesim
