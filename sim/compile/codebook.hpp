#pragma once

#include <vector>

#include "common/types.hpp"

namespace esesim {

/// Replaces each weight by the nearest of 2^`bits` values: zero, and shared values that k-means
/// finds from evenly spaced starts. Returns the codebook: zero, and then the shared values in
/// ascending order.
std::vector<std::int32_t> share_weights(std::vector<Value>& weights, unsigned bits);

}  // namespace esesim
