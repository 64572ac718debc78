#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "memory/ddr3_timing.hpp"

namespace esesim {

enum class DramOp : std::uint8_t { read, write, activate, precharge, precharge_all, refresh };

struct DramCommand {
  DramClock clock = 0;
  DramOp op = DramOp::refresh;
  unsigned bank = 0;
  std::uint32_t row = 0;
};

/// One rank: which rows are open, and the earliest clock for each command. It refuses a command
/// that breaks a timing or finds its bank in the wrong state.
class Ddr3Device {
 public:
  static constexpr std::uint32_t closed = UINT32_MAX;

  explicit Ddr3Device(const Ddr3Timing& timing);

  [[nodiscard]] DramClock earliest(DramOp op, unsigned bank) const {
    const auto index = static_cast<std::size_t>(op);
    return std::max(rank_ready_[index], bank_ready_[bank][index]);
  }
  [[nodiscard]] bool allows(const DramCommand& command) const;
  void issue(const DramCommand& command);

  [[nodiscard]] std::uint32_t open_row(unsigned bank) const { return open_rows_[bank]; }
  [[nodiscard]] unsigned open_banks() const { return open_banks_; }

 private:
  static constexpr std::size_t ops = 6;
  using ByOp = std::array<DramClock, ops>;

  std::array<ByOp, ops> bank_gaps_{};  ///< [earlier][later]
  std::array<ByOp, ops> rank_gaps_{};
  std::array<ByOp, Ddr3Timing::banks> bank_ready_{};
  ByOp rank_ready_{};
  unsigned tfaw_;
  std::array<DramClock, 4> window_ends_{};  ///< tFAW after each of the last four activates
  std::size_t activates_ = 0;
  std::array<std::uint32_t, Ddr3Timing::banks> open_rows_{};
  unsigned open_banks_ = 0;
};

}  // namespace esesim
