#pragma once

#include <array>
#include <string_view>

#include "common/fifo.hpp"
#include "dense/buffers.hpp"
#include "dense/numbers.hpp"

namespace esesim::dense {

/// What an engine does in a cycle.
enum EngineState : std::uint8_t {
  idle,         ///< It has no command.
  wait_input,   ///< It waits for the loader.
  start,        ///< It starts a tile or a sweep.
  busy,         ///< It multiplies, or moves pixels through its line FIFOs.
  wait_output,  ///< It waits for the post unit.
};
inline constexpr std::array<std::string_view, 5> engine_state_names = {
    "idle", "wait_input", "start", "busy", "wait_output"};

/// The base of the array and the convolver. They take a full half of the input buffer, spend
/// `start_cycles` on each new sweep, compute a cycle at a time, and hand finished sums to the post
/// unit. A pass without weights goes by in one cycle a step.
class Engine : public Unit {
 public:
  Port<Register<Command>> command{"command"};
  Port<Register<std::uint64_t>> finished_commands{"finished_commands"};
  Port<Fifo<Operands>> operands{"operands"};
  Port<Fifo<Results>> results{"results"};

  Engine(const sc_core::sc_module_name& name, const Clock& clock, const Setup& setup,
         std::size_t stage);

  void count_until(Cycle end) override;
  [[nodiscard]] std::string waiting_for() const override;
  [[nodiscard]] Probes probes() const override;

 protected:
  virtual void begin_step() = 0;
  /// Runs one cycle of the step, and says whether that was its last.
  virtual bool compute() = 0;
  /// Hands over the sums after the last step that adds to them.
  virtual void take_sums(AlignedVector<Sum>& sums) = 0;

  /// Notes the multiply-adds of this cycle.
  void count_macs(std::uint64_t macs) {
    macs_ = macs;
    *pass_macs_ += macs;
    unused_ += multipliers_ - macs;
  }
  void count_line_fill() {
    macs_ = 0;
    line_fill_ += multipliers_;
  }

  [[nodiscard]] const Setup& setup() const { return setup_; }
  [[nodiscard]] const EngineShape& shape() const { return setup_.stages[stage_].engine; }
  [[nodiscard]] const Pass& pass() const { return *pass_; }
  /// The half of the input buffer that this step reads.
  [[nodiscard]] const Operands& half() const { return *half_; }
  [[nodiscard]] const Operand* weights() const { return weights_.data(); }
  [[nodiscard]] const MacKernels& kernels() const { return kernels_; }
  /// The step's output maps, padded as `lane_pitch` says.
  [[nodiscard]] std::size_t pitch() const { return pitch_; }
  /// The input maps that each output map reads in this step.
  [[nodiscard]] std::size_t fan_in() const {
    return pass_->kind == Pass::Kind::depthwise ? 1 : half_->step.in.maps.count;
  }

 private:
  void end_of_elaboration() override;
  Activity tick() override;
  bool take_step();
  void end_step();
  void enter(EngineState state);

  const Setup& setup_;
  std::size_t stage_;
  std::uint64_t multipliers_;
  std::uint64_t serial_ = 0;
  bool has_steps_ = false;
  const Pass* pass_ = nullptr;
  std::size_t pass_index_ = 0;
  std::uint64_t* pass_macs_ = nullptr;  ///< This pass's element of `macs_by_pass_`.
  MacKernels kernels_ = {};

  Operands* half_ = nullptr;
  AlignedVector<Operand> weights_;
  std::vector<float> biases_;
  std::size_t pitch_ = 0;
  unsigned start_left_ = 0;
  std::uint64_t macs_ = 0;
  EngineState state_ = idle;
  /// The cycle up to which `state_` has been counted.
  Cycle since_ = 0;
  Cycle busy_cycles_ = 0;  ///< It counts from reset, for the waveform.

  // Every cycle of every multiplier is in one of these seven.
  CounterList macs_by_pass_{*this, "pe_cycles.mac", "multiplier-cycles"};
  /// The engine was busy, but the layer did not fill this multiplier.
  Counter unused_{*this, "pe_cycles.unused", "multiplier-cycles"};
  /// A convolver's window lay on no output.
  Counter line_fill_{*this, "pe_cycles.line_fill", "multiplier-cycles"};
  Counter starting_{*this, "pe_cycles.start", "multiplier-cycles"};
  Counter without_input_{*this, "pe_cycles.wait_input", "multiplier-cycles"};
  Counter without_room_{*this, "pe_cycles.wait_output", "multiplier-cycles"};
  Counter idle_{*this, "pe_cycles.idle", "multiplier-cycles"};

  // These count for the engine as a whole, by pass.
  CounterList pass_busy_{*this, "busy_cycles", "cycles"};
  CounterList pass_start_{*this, "start_cycles", "cycles"};
  CounterList pass_wait_input_{*this, "stalls.wait_input", "cycles"};
  CounterList pass_wait_output_{*this, "stalls.wait_output", "cycles"};
  CounterList sweeps_{*this, "sweeps", "sweeps"};
  Intervals image_ends_{*this, "image_intervals"};
};

}  // namespace esesim::dense
