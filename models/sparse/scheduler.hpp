#pragma once

#include <string>
#include <vector>

#include "memory/stream_buffer.hpp"
#include "sparse/command.hpp"
#include "sparse/params.hpp"
#include "sparse/program.hpp"
#include "system/control.hpp"

namespace esesim::sparse {

/// The scheduler. It fetches the program, sets the DMA going, and then takes each phase through
/// three parts: constants and inputs in, the product and the vector work, results out. Every part
/// ends at a barrier, so all channels start and drain together. A command or a barrier takes a
/// cycle.
class Scheduler : public Unit {
 public:
  Scheduler(const sc_core::sc_module_name& name, const Clock& clock, const Setup& setup,
            Control& control, std::size_t channel_modules);

  Port<StreamBuffer> code{"code"};
  Port<StreamBuffer> weights{"weights"};
  Port<StreamBuffer> pointers{"pointers"};
  Port<StreamBuffer> constants{"constants"};
  Port<StreamBuffer> inputs{"inputs"};
  Port<Register<Command>> load{"load"};
  Port<Register<Command>> launch{"launch"};
  Port<Register<Command>> store{"store"};
  Port<Barrier> transfer_finished{"transfer_finished"};
  Port<Barrier> matrix_finished{"matrix_finished"};
  Port<Barrier> vector_finished{"vector_finished"};
  sc_core::sc_port<Register<std::uint64_t>, memory_ports> completed_writes{"completed_writes"};
  sc_core::sc_port<Register<bool>, memory_ports> quiet{"quiet"};

  /// Gives the program's state numbers the names that waveforms show.
  void name_states(std::vector<std::string> names) { state_names_ = std::move(names); }

  /// The cycle after the last result reached memory.
  [[nodiscard]] Cycle end_cycle() const { return end_; }
  [[nodiscard]] double progress() const;
  [[nodiscard]] std::string waiting_for() const override;
  [[nodiscard]] Probes probes() const override;

 private:
  /// What the scheduler is waiting for. These are its states, in the order of a run.
  enum class Wait : std::uint8_t {
    start,      ///< the host's start command
    header,     ///< the program's header
    code,       ///< the rest of the program
    model,      ///< the weights and pointers, if they stay on chip
    constants,  ///< a phase's biases and peepholes
    loads,      ///< the input buffer
    work,       ///< the product and the vector chain
    stores,     ///< the output buffer
    writes,     ///< the last results, to reach memory
    quiet       ///< reads that are still under way
  };

  void end_of_elaboration() override;
  Activity tick() override;
  [[nodiscard]] bool ready() const;
  void move_on();
  void read_header();
  void read_code();
  void begin_phase();
  void take_constants();
  void launch_work();
  void count_work();
  void end_work();
  void end_phase();
  void send(Port<Register<Command>>& port);
  Cycle lap();

  Setup setup_;
  Control& control_;
  std::size_t channel_modules_;
  std::vector<std::string> state_names_;

  Wait wait_ = Wait::start;
  Program program_;
  Cursor cursor_{program_};
  Command command_;
  std::uint64_t constants_at_ = 0;
  std::vector<Value> constants_;
  std::array<std::uint64_t, memory_ports> writes_ = {};
  bool matrix_running_ = false;
  bool vector_running_ = false;

  Cycle start_ = 0;
  Cycle end_ = 0;
  Cycle lap_start_ = 0;
  std::uint64_t phases_run_ = 0;

  // Every cycle of a run is in one of these seven, by what the scheduler was waiting for.
  Counter initial_{*this, "scheduler.initial", "cycles"};  ///< the program and its tables
  Counter fetch_{*this, "scheduler.fetch", "cycles"};      ///< a phase's constants and inputs
  Counter matrix_and_vector_{*this, "scheduler.matrix_and_vector", "cycles"};
  Counter matrix_only_{*this, "scheduler.matrix_only", "cycles"};
  Counter vector_only_{*this, "scheduler.vector_only", "cycles"};
  Counter store_{*this, "scheduler.store", "cycles"};  ///< the output buffer
  Counter final_{*this, "scheduler.final", "cycles"};  ///< the writes of the last results
  /// The part of `fetch` and `store` that commands and barriers take with all data on hand.
  Counter handshakes_{*this, "handshakes", "cycles"};
  /// The cycles before any work could start.
  Counter first_launch_{*this, "first_launch", "cycles"};
  CounterList phase_cycles_{*this, "phase_cycles", "cycles"};
  /// For each loop, the time between the ends of its steps.
  Intervals step_ends_{*this, "step_ends"};

  // For each phase, the cycle in which its last run passed each point.
  CounterList last_start_{*this, "last_start", "cycle"};
  CounterList last_launch_{*this, "last_launch", "cycle"};
  CounterList last_matrix_end_{*this, "last_matrix_end", "cycle"};
  CounterList last_vector_end_{*this, "last_vector_end", "cycle"};
  CounterList last_end_{*this, "last_end", "cycle"};
};

// What the DMA fetches for each buffer. Every plan walks the program on its own, so fetching runs
// ahead of the scheduler, across phases and steps, as far as that buffer's space allows.

StreamBuffer::Plan weight_plan(const Program& program, const Setup& setup);
StreamBuffer::Plan pointer_plan(const Program& program, const Setup& setup);
/// Fetches biases and peepholes. Like the input buffer, their buffer has two halves that fit any
/// one phase.
StreamBuffer::Plan constant_plan(const Program& program, const Setup& setup);
/// `writes_before` is the count of writes that the vector port completed in earlier runs.
StreamBuffer::Plan input_plan(const Program& program, const Setup& setup,
                              std::uint64_t writes_before);

}  // namespace esesim::sparse
