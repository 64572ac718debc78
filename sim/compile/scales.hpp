#pragma once

#include "compile/float_reference.hpp"

namespace esesim {

/// Every scale is a power of two: a number's value is its integer times 2^-`fraction bits`.
/// This gives the most fraction bits with which `range` still fits in `bits`.
int fraction_bits_for(double range, unsigned bits);

/// Fraction bits, by index in the network.
struct Scales {
  std::vector<int> tensors;
  std::vector<int> sequences;
  std::vector<int> constants;
  std::vector<int> matrices;

  [[nodiscard]] int of(const View& view) const {
    return (view.constant ? constants : tensors)[view.id];
  }
};

/// Fits each tensor to its range, with a little room for rounding, and then gives up the fraction
/// bits that no operation could fill. `scales` comes with its constants and matrices set.
void choose_tensor_scales(const Network& network, const Ranges& ranges, unsigned bits,
                          Scales& scales);

}  // namespace esesim
