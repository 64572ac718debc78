#pragma once

#include <string>

#include "dense/buffers.hpp"
#include "memory/stream_buffer.hpp"
#include "system/control.hpp"

namespace esesim::dense {

/// Fetches the program and sends the stages their commands. A single stage gets one pass over one
/// image at a time, when the last pass's results are in memory and the host has spent `command_us`.
/// The stages of a pipeline get a pass each, over all images, at once.
class Sequencer : public Unit {
 public:
  Sequencer(const sc_core::sc_module_name& name, const Clock& clock, const Setup& setup,
            Control& control);

  Port<StreamBuffer> code{"code"};
  Port<Barrier> finished{"finished"};
  sc_core::sc_port<Register<Command>, 0> commands{"commands"};
  sc_core::sc_port<RowBuffer, 0, sc_core::SC_ZERO_OR_MORE_BOUND> row_buffers{"row_buffers"};

  /// The cycles of all runs so far.
  [[nodiscard]] Cycle end_cycle() const { return end_; }
  /// A pipeline's progress is that of its first stage.
  [[nodiscard]] double progress(std::uint32_t first_stage_images) const;
  void name_passes(std::vector<std::string> names) { names_ = std::move(names); }
  [[nodiscard]] std::string waiting_for() const override;
  [[nodiscard]] Probes probes() const override;

 private:
  enum class Wait : std::uint8_t { start, header, program, command, stages };

  void end_of_elaboration() override;
  Activity tick() override;
  [[nodiscard]] bool ready() const;
  void read_program();
  void await_host();
  void send_commands();
  void end_commands();

  const Setup& setup_;
  Control& control_;
  std::vector<std::string> names_;
  Wait wait_ = Wait::start;
  ProgramHeader header_;
  Program program_;
  Command command_;
  Cycle host_cycles_left_ = 0;
  Cycle start_ = 0;
  Cycle lap_start_ = 0;
  Cycle end_ = 0;

  /// The cycles in which the program was fetched.
  Counter initial_{*this, "initial_cycles", "cycles"};
  /// For each pass, the cycles from the host's command to the last write. A pipeline does not count
  /// them.
  CounterList pass_cycles_{*this, "pass_cycles", "cycles"};
};

}  // namespace esesim::dense
