#pragma once

#include "sparse/vector_unit.hpp"

namespace esesim::sparse {

/// The adder tree: three adders that align and sum up to four vectors, or keep their maximum.
class AdderTree : public VectorUnit {
 public:
  AdderTree(const sc_core::sc_module_name& name, const Clock& clock, const Setup& setup,
            const Slice& slice)
      : VectorUnit(name, clock, setup, slice,
                   {Stage::adder_tree,
                    setup.params.vector_lanes(),
                    {Operation::sum, Operation::maximum}}) {}
};

}  // namespace esesim::sparse
