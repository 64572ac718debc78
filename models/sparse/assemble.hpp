#pragma once

#include "sparse/vector_unit.hpp"

namespace esesim::sparse {

/// Assemble: gathers the previous product's sums from the PEs' result buffers in row order,
/// rescales them to the vector width, and leaves the buffer zero for the next product.
class Assemble : public VectorUnit {
 public:
  Assemble(const sc_core::sc_module_name& name, const Clock& clock, const Setup& setup,
           const Slice& slice)
      : VectorUnit(name, clock, setup, slice,
                   {Stage::assemble, setup.params.vector_lanes(), {Operation::narrow}}),
        sums_(setup.params.vector_lanes() * slice.width) {}

  Port<ResultBuffers> results{"results"};

 private:
  std::uint32_t compute(const Command& /*order*/, std::uint32_t first,
                        std::uint32_t count) override {
    kernels_.drain(results->sums(op().operands[0].address), first, count, sums_.data());
    elements().sums = sums_.data();
    return evaluate(first, count);
  }

  SumKernels kernels_ = sum_kernels();
  AlignedVector<std::int64_t> sums_;
};

}  // namespace esesim::sparse
