#pragma once

#include "common/fifo.hpp"
#include "dense/buffers.hpp"
#include "dense/counters.hpp"
#include "dense/mac_kernels.hpp"

namespace esesim::dense {

/// What the array and the convolver share: they take a full half of the input buffer, spend
/// `start_cycles` on each new sweep, compute a cycle at a time, and hand finished sums to the post
/// unit. A pass without weights goes by in one cycle a step.
class Engine : public Unit {
 public:
  Port<Register<Order>> order{"order"};
  Port<Register<std::uint64_t>> finished_orders{"finished_orders"};
  Port<Fifo<Operands>> operands{"operands"};
  Port<Fifo<Results>> results{"results"};

  /// Counts the cycles up to `end` for the present state.
  void settle(Cycle end);
  [[nodiscard]] std::string waiting_for() const override;
  [[nodiscard]] Probes probes() const override;

 protected:
  struct Context {
    const Clock& clock;
    const Setup& setup;
    std::size_t stage;
    Counters& counters;
  };
  Engine(const sc_core::sc_module_name& name, const Context& context);

  virtual void begin_step() = 0;
  /// One cycle of the step. Says whether it was the last.
  virtual bool compute() = 0;
  /// Gives up the sums of a step that closes them.
  virtual void take_sums(AlignedVector<Sum>& sums) = 0;

  /// Of this cycle.
  void count_macs(std::uint64_t macs) {
    counts_->macs += macs_ = macs;
    counts_->unused += multipliers_ - macs;
  }
  void count_line_fill() {
    macs_ = 0;
    counts_->line_fill += multipliers_;
  }

  [[nodiscard]] const Setup& setup() const { return setup_; }
  [[nodiscard]] const EngineShape& shape() const { return setup_.stages[stage_].engine; }
  [[nodiscard]] const Pass& pass() const { return *pass_; }
  [[nodiscard]] const Operands& half() const { return *half_; }
  [[nodiscard]] const Operand* weights() const { return weights_.data(); }
  [[nodiscard]] const MacKernels& kernels() const { return kernels_; }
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
  Counters& counters_;
  std::uint64_t multipliers_;
  std::uint64_t serial_ = 0;
  bool has_steps_ = false;
  const Pass* pass_ = nullptr;
  PassCounters* counts_ = nullptr;
  MacKernels kernels_ = {};

  Operands* half_ = nullptr;
  AlignedVector<Operand> weights_;
  std::vector<float> biases_;
  std::size_t pitch_ = 0;
  unsigned start_left_ = 0;
  std::uint64_t macs_ = 0;
  EngineState state_ = idle;
  Cycle since_ = 0;
  Cycle busy_cycles_ = 0;  ///< since reset
};

}  // namespace esesim::dense
