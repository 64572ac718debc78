#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "memory/dram_spec.hpp"

namespace esesim {

struct DramCommand {
  DramClock clock = 0;
  DramOp op = DramOp::refresh;
  Bank bank{};
  Row row{};
};

/// One rank of DRAM chips. It knows which rows are open and the earliest clock for each command,
/// and refuses a command that breaks a rule of its spec or finds its bank in the wrong state.
class DramDevice {
 public:
  /// What `open_row` gives for a bank that is closed.
  static constexpr Row no_row{UINT32_MAX};

  explicit DramDevice(const DramSpec& spec);

  [[nodiscard]] DramClock earliest(DramOp op, Bank bank) const {
    return std::max(rank_ready_[op], bank_ready_[bank][op]);
  }
  [[nodiscard]] bool allows(const DramCommand& command) const;
  /// Throws `SimulationFault` for a command that the device does not allow.
  void issue(const DramCommand& command);

  [[nodiscard]] Row open_row(Bank bank) const { return open_rows_[bank]; }
  [[nodiscard]] unsigned open_banks() const { return open_banks_; }

 private:
  static constexpr std::size_t ops = 6;
  static constexpr std::size_t bank_ops = 4;  ///< The first four go to one bank, the rest to all.
  using ClockByOp = EnumArray<DramOp, DramClock, ops>;
  using Gaps = EnumArray<DramOp, ClockByOp, ops>;  ///< by the earlier command, then the later

  static Gaps gaps_within(const DramSpec& spec, DramSpec::Scope scope);
  static void hold_back(ClockByOp& ready, const ClockByOp& gaps, DramClock clock,
                        std::size_t count);
  void hold_back_group(const DramCommand& command);

  Gaps bank_gaps_;
  Gaps group_gaps_;
  Gaps rank_gaps_;
  unsigned group_banks_;  ///< the banks in a group, or 0 if the rank is all one group
  unsigned tfaw_;

  // The earliest clock for each command. A group's rules are entered for each of its banks.
  ByBank<ClockByOp> bank_ready_{};
  ClockByOp rank_ready_{};
  std::array<DramClock, 4> window_ends_{};  ///< tFAW after each of the last four activates
  std::size_t activates_ = 0;
  ByBank<Row> open_rows_{};
  unsigned open_banks_ = 0;
};

inline bool DramDevice::allows(const DramCommand& command) const {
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

}  // namespace esesim
