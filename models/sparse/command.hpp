#pragma once

#include "common/link.hpp"
#include "sparse/params.hpp"
#include "sparse/program.hpp"

namespace esesim::sparse {

/// The scheduler's order to start a phase.
struct Command {
  std::uint64_t serial = 0;  ///< rises with every order
  const Program* program = nullptr;
  const Phase* phase = nullptr;
  std::size_t phase_index = 0;
  std::uint64_t round = 0;
  std::uint32_t loop = 0;
  std::uint32_t step = 0;
  std::size_t streams = 0;        ///< in this round, on the first channels
  std::uint64_t weights_at = 0;   ///< where the product starts in the weight stream
  std::uint64_t pointers_at = 0;  ///< and in the pointer stream
  const Value* constants = nullptr;
  bool starts_round = false;
  bool timed = false;  ///< in a loop that steady-state figures describe

  [[nodiscard]] const Product& product() const { return phase->product; }
  [[nodiscard]] const Block& block(std::uint32_t index) const {
    return program->blocks[product().first_block + index];
  }
};

/// A unit that sleeps until a command has work for it, and then steps until that is done.
class CommandedUnit : public Unit {
 public:
  Port<Register<Command>> command{"command"};

 protected:
  using Unit::Unit;

  /// Prepares for a new command, and says whether it has work for this unit.
  virtual bool begin(const Command& order) = 0;
  /// One cycle of that work. `Activity::done` ends it.
  virtual Activity step(const Command& order) = 0;
  [[nodiscard]] bool busy() const { return busy_; }

 private:
  void end_of_elaboration() override { command->wakes(*this); }

  Activity tick() final {
    const Command& order = command->read();
    if (!busy_ && (std::exchange(seen_, order.serial) == order.serial || !begin(order))) {
      return Activity::idle;
    }
    const Activity activity = step(order);
    busy_ = activity != Activity::done;
    return activity;
  }

  std::uint64_t seen_ = 0;
  bool busy_ = false;
};

}  // namespace esesim::sparse
