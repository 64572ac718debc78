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
    ChainStage stage;
    unsigned lanes;
    std::vector<Operation> operations;  ///< All that this stage can do.
  };
  VectorUnit(const sc_core::sc_module_name& name, const Clock& clock, const Setup& setup,
             const Slice& slice, Kind kind);

  /// Computes `count` elements from `first` on, and returns the saturations.
  virtual std::uint32_t compute(const Command& command, std::uint32_t first, std::uint32_t count);
  /// Runs the operation's arithmetic on the operands in `elements()`.
  std::uint32_t evaluate(std::uint32_t first, std::uint32_t count);
  [[nodiscard]] const VectorOp& op() const { return *op_; }
  Elements& elements() { return elements_; }

 private:
  bool begin(const Command& command) override;
  Activity step(const Command& command) override;

  Kind kind_;
  Slice slice_;
  bool values_;
  const VectorOp* op_ = nullptr;
  ElementKernel kernel_ = nullptr;
  Elements elements_;
  /// The elements of this operation that are finished.
  std::uint32_t done_ = 0;
  AlignedVector<Value> counted_;
  std::array<AlignedVector<Value>, max_terms> spread_;  ///< Constants, repeated for each stream.
  Pulse valid_;

  Counter total_elements_{*this, std::string("activity.") + basename(), "elements"};
  Counter saturations_{*this, "saturations", "values", Merge::as_counted};
};

/// Assemble: gathers the previous product's sums from the PEs' result buffers in row order,
/// rescales them to the vector width, and leaves the buffer zero for the next product.
class Assemble : public VectorUnit {
 public:
  Assemble(const sc_core::sc_module_name& name, const Clock& clock, const Setup& setup,
           const Slice& slice)
      : VectorUnit(name, clock, setup, slice,
                   {ChainStage::assemble, setup.params.vector_lanes(), {Operation::narrow}}),
        sums_(setup.params.vector_lanes() * slice.width) {}

  Port<ResultBuffers> results{"results"};

 private:
  std::uint32_t compute(const Command& /*command*/, std::uint32_t first,
                        std::uint32_t count) override {
    kernels_.drain(results->sums(op().operands[0].address), first, count, sums_.data());
    elements().sums = sums_.data();
    return evaluate(first, count);
  }

  SumKernels kernels_ = sum_kernels();
  AlignedVector<std::int64_t> sums_;
};

/// ElemMul: element-wise products. A channel has two, with half of its multipliers each. The first
/// feeds the adder tree (peepholes); the second ends the chain and can add a third vector.
class ElemMul : public VectorUnit {
 public:
  ElemMul(const sc_core::sc_module_name& name, const Clock& clock, const Setup& setup,
          const Slice& slice, ChainStage stage)
      : VectorUnit(name, clock, setup, slice,
                   {stage, setup.params.elem_mul_lanes(), {Operation::multiply}}) {}
};

/// The adder tree: three adders that align and sum up to four vectors, or keep their maximum.
class AdderTree : public VectorUnit {
 public:
  AdderTree(const sc_core::sc_module_name& name, const Clock& clock, const Setup& setup,
            const Slice& slice)
      : VectorUnit(name, clock, setup, slice,
                   {ChainStage::adder_tree,
                    setup.params.vector_lanes(),
                    {Operation::sum, Operation::maximum}}) {}
};

/// The sigmoid/tanh unit: a table from the program, with linear interpolation. It also clamps,
/// which is how ReLU is done.
class Activation : public VectorUnit {
 public:
  Activation(const sc_core::sc_module_name& name, const Clock& clock, const Setup& setup,
             const Slice& slice)
      : VectorUnit(name, clock, setup, slice,
                   {ChainStage::activation,
                    setup.params.vector_lanes(),
                    {Operation::look_up, Operation::clamp}}) {}
};

}  // namespace esesim::sparse
