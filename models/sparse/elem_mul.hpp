#pragma once

#include "sparse/vector_unit.hpp"

namespace esesim::sparse {

/// ElemMul: element-wise products. A channel has two, with half of its multipliers each. The first
/// feeds the adder tree (peepholes); the second ends the chain and can add a third vector.
class ElemMul : public VectorUnit {
 public:
  ElemMul(const sc_core::sc_module_name& name, const Clock& clock, const Setup& setup,
          const Slice& slice, Stage stage)
      : VectorUnit(name, clock, setup, slice,
                   {stage, setup.params.elem_mul_lanes(), {Operation::multiply}}) {}
};

}  // namespace esesim::sparse
