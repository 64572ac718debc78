#pragma once

#include <array>
#include <functional>
#include <vector>

#include "common/types.hpp"
#include "memory/ddr3_device.hpp"

namespace esesim {

struct Ddr3Counters {
  std::uint64_t read_bursts = 0;
  std::uint64_t write_bursts = 0;
  std::uint64_t row_hits = 0;    ///< bursts that found their row open
  std::uint64_t row_misses = 0;  ///< bursts for which a row was opened
  std::uint64_t activates = 0;
  std::uint64_t refreshes = 0;
  DramClock open_clocks = 0;    ///< with a row open in some bank
  DramClock closed_clocks = 0;  ///< with every bank closed
};

/// An open-page controller: row hits first, then the oldest; writes in batches; refresh on time.
/// It is plain C++, and jumps from one command to the next rather than stepping each clock.
///
/// An address is, from the top: row, bank, column.
class Ddr3Controller {
 public:
  static constexpr DramClock never = UINT64_MAX;

  explicit Ddr3Controller(const Ddr3Params& params);

  /// Called, when its last command issues, with the clock at which a request's data will end.
  std::function<void(std::uint32_t tag, DramClock end)> on_served;
  std::function<void(const DramCommand&)> on_command;

  [[nodiscard]] bool has_room(bool write) const { return queue(write).requests < queue_depth_; }
  /// Queues bursts within one row. Commands for them can issue from the clock after the present.
  void enqueue(std::uint32_t tag, bool write, Address address, unsigned bursts);
  /// Issues every command up to and including `clock`, which becomes the present.
  void run_until(DramClock clock);

  [[nodiscard]] bool idle() const { return queues_[0].requests + queues_[1].requests == 0; }
  [[nodiscard]] DramClock next_command_clock() const { return next_.clock; }
  /// No queued request's data can end before this clock, whatever else arrives.
  [[nodiscard]] DramClock earliest_end() const;

  [[nodiscard]] const Ddr3Timing& timing() const { return timing_; }
  [[nodiscard]] const Ddr3Device& device() const { return device_; }
  [[nodiscard]] Ddr3Counters counters() const;

 private:
  struct Request {
    std::uint64_t age;
    DramClock arrival;
    std::uint32_t row;
    std::uint32_t bursts;
    std::uint32_t tag;
  };
  struct Queue {
    std::array<std::vector<Request>, Ddr3Timing::banks> banks;  ///< oldest first
    unsigned busy_banks = 0;                                    ///< one bit each
    std::size_t requests = 0;
    std::size_t bursts = 0;
  };

  [[nodiscard]] const Queue& queue(bool write) const { return queues_[write ? 1 : 0]; }
  [[nodiscard]] Queue& queue(bool write) { return queues_[write ? 1 : 0]; }
  [[nodiscard]] unsigned data_delay(bool write) const;
  [[nodiscard]] bool write_overdue() const;
  void choose_direction();
  void plan();
  void issue();
  void serve_burst();

  Ddr3Timing timing_;
  Ddr3Device device_;
  std::size_t queue_depth_;
  std::array<Queue, 2> queues_;
  bool writing_ = false;
  /// Only row hits wait, and the next is the oldest: its further bursts need no new plan.
  bool streaming_ = false;
  std::uint64_t arrivals_ = 0;
  DramClock present_ = 0;
  DramClock refresh_due_;
  DramCommand next_;
  std::size_t next_request_ = 0;  ///< in its bank's queue
  unsigned fresh_rows_ = 0;       ///< banks whose open row has served no burst yet
  DramClock state_since_ = 0;     ///< of having, or not having, an open row
  Ddr3Counters counters_;
};

}  // namespace esesim
