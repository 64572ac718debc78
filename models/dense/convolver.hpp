#pragma once

#include "dense/engine.hpp"

namespace esesim::dense {

/// Tm x Tn line-buffer convolvers in lockstep. Each takes one pixel a clock into its line FIFOs
/// and its K x K window and, where the window lies on an output, multiplies it by its kernel and
/// adds one value of the partial-sum plane. The Tn of an output map are chained through that input.
class Convolver : public Engine {
 public:
  Convolver(const sc_core::sc_module_name& name, const Clock& clock, const Setup& setup,
            std::size_t stage)
      : Engine(name, clock, setup, stage) {}

 private:
  void begin_step() override;
  bool compute() override;
  void take_sums(AlignedVector<Sum>& sums) override;
  void shift_in(const Operand* pixel);

  std::size_t window_rows_ = 0;
  std::size_t window_columns_ = 0;
  AlignedVector<Operand> lines_;     ///< [column][row of the window][map]
  AlignedVector<Sum> partial_sums_;  ///< [row][column][map]
  std::size_t sum_ = 0;              ///< the next in `partial_sums_`
  std::size_t step_sums_ = 0;        ///< the first of this step
  std::size_t pixel_ = 0;            ///< of this step
  std::size_t column_ = 0;
  std::size_t rows_to_output_ = 0;  ///< before the window lies on a row of outputs
  std::size_t columns_to_output_ = 0;
};

}  // namespace esesim::dense
