#pragma once

#include <array>
#include <deque>
#include <optional>

#include "common/probe.hpp"
#include "memory/ddr3_memory.hpp"

namespace esesim {

/// A DDR3 rank as a logic analyser sees it: the command bus, the data bus and each bank's open row.
///
/// These change on the memory's own clock, between the accelerator's edges. Changes are queued as
/// commands issue, and the reader steps through them. Times are in the kernel's units.
class Ddr3Probes {
 public:
  static constexpr std::uint64_t never = UINT64_MAX;

  explicit Ddr3Probes(Ddr3Memory& memory) : memory_(memory) {}

  [[nodiscard]] Probes probes() const;

  /// The probes are right from `settling_time` after the start. Watching slows the simulation.
  void start();
  void stop() { memory_.watch_commands({}); }
  /// From a command to the end of its data.
  [[nodiscard]] sc_core::sc_time settling_time() const;

  [[nodiscard]] std::uint64_t next_change() const;
  /// The probes then show the moment `time`, which must not lie in the future.
  void advance(std::uint64_t time);

 private:
  /// From `time` on, a bus carries a command or its data, or nothing.
  struct Change {
    std::uint64_t time = 0;
    std::optional<DramCommand> command;
  };

  void note(const DramCommand& command);
  void apply(const DramCommand& command);

  Ddr3Memory& memory_;
  std::uint64_t tck_ = 0;
  std::deque<Change> command_changes_;
  std::deque<Change> data_changes_;
  std::optional<DramCommand> command_;
  std::optional<DramCommand> data_;
  std::array<std::uint32_t, Ddr3Timing::banks> open_rows_{};
};

}  // namespace esesim
