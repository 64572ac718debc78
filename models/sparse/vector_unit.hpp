#pragma once

#include "sparse/channel_memories.hpp"
#include "sparse/command.hpp"

namespace esesim::sparse {

/// A stage of the vector chain. It takes up to `lanes` elements a cycle, in order, and stays behind
/// the earlier stages that feed it; its results can be used in the next cycle. A stage with no
/// operation in a phase is bypassed. It reports to the barrier after its last element.
class VectorUnit : public CommandedUnit {
 public:
  Port<VectorMemory> vectors{"vectors"};
  Port<Barrier> finished{"finished"};

  [[nodiscard]] std::string waiting_for() const override;
  [[nodiscard]] Probes probes() const override;

 protected:
  struct Kind {
    Stage stage;
    unsigned lanes;
    std::vector<Operation> operations;  ///< all that this hardware can do
  };
  VectorUnit(const sc_core::sc_module_name& name, const Clock& clock, const Setup& setup,
             const Slice& slice, Kind kind);

  /// Computes `count` elements from `first` on, and returns the saturations.
  virtual std::uint32_t compute(const Command& order, std::uint32_t first, std::uint32_t count);
  /// Runs the operation's arithmetic on the operands in `elements()`.
  std::uint32_t evaluate(std::uint32_t first, std::uint32_t count);
  [[nodiscard]] const VectorOp& op() const { return *op_; }
  Elements& elements() { return elements_; }

 private:
  bool begin(const Command& order) override;
  Activity step(const Command& order) override;

  Kind kind_;
  Slice slice_;
  bool values_;
  const VectorOp* op_ = nullptr;
  ElementKernel kernel_ = nullptr;
  Elements elements_;
  std::uint32_t done_ = 0;
  AlignedVector<Value> counted_;
  std::array<AlignedVector<Value>, most_terms> spread_;  ///< constants, repeated for each stream
  Pulse valid_;

  Counter total_elements_{*this, std::string("activity.") + basename(), "elements"};
  Counter saturations_{*this, "saturations", "values", Merge::as_counted};
};

}  // namespace esesim::sparse
