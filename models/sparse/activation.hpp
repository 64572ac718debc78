#pragma once

#include "sparse/vector_unit.hpp"

namespace esesim::sparse {

/// The sigmoid/tanh unit: a table from the program, with linear interpolation. It also clamps,
/// which is how ReLU is done.
class Activation : public VectorUnit {
 public:
  Activation(const sc_core::sc_module_name& name, const Clock& clock, const Setup& setup,
             const Slice& slice)
      : VectorUnit(name, clock, setup, slice,
                   {Stage::activation,
                    setup.params.vector_lanes(),
                    {Operation::look_up, Operation::clamp}}) {}
};

}  // namespace esesim::sparse
