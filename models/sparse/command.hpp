#pragma once

#include "common/link.hpp"
#include "sparse/params.hpp"
#include "sparse/program.hpp"

namespace esesim::sparse {

/// What the scheduler sends the units to start a part of a phase.
struct Command {
  std::uint64_t serial = 0;  ///< It rises with every command, so that a unit can tell a new one.
  const Program* program = nullptr;
  const Phase* phase = nullptr;
  std::size_t phase_index = 0;
  std::uint64_t round = 0;
  std::uint32_t loop = 0;
  std::uint32_t step = 0;
  std::size_t streams = 0;        ///< The first so many channels have a stream in this round.
  std::uint64_t weights_at = 0;   ///< The byte at which the product starts in the weight stream.
  std::uint64_t pointers_at = 0;  ///< The byte at which it starts in the pointer stream.
  const Value* constants = nullptr;
  bool starts_round = false;
  bool timed = false;  ///< The phase is in a loop that the steady-state figures describe.

  [[nodiscard]] const Product& product() const { return phase->product; }
  [[nodiscard]] const Block& block(std::uint32_t index) const {
    return program->blocks[product().first_block + index];
  }
};

/// A unit that sleeps until a command has work for it, and then steps until that is done.
class CommandedUnit : public Unit {
 public:
  Port<Register<Command>> command_in{"command"};

 protected:
  using Unit::Unit;

  /// Prepares for a new command, and says whether it has work for this unit.
  virtual bool begin(const Command& command) = 0;
  /// One cycle of that work. `Activity::done` ends it.
  virtual Activity step(const Command& command) = 0;
  [[nodiscard]] bool busy() const { return busy_; }

 private:
  void end_of_elaboration() override { command_in->wakes(*this); }

  Activity tick() final {
    const Command& command = command_in->read();
    if (!busy_) {
      const bool is_new = command.serial != seen_;
      seen_ = command.serial;
      if (!is_new || !begin(command)) {
        return Activity::idle;
      }
    }
    const Activity activity = step(command);
    busy_ = activity != Activity::done;
    return activity;
  }

  std::uint64_t seen_ = 0;
  bool busy_ = false;
};

}  // namespace esesim::sparse
