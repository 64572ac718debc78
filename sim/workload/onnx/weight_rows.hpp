#pragma once

#include <functional>

#include "workload/onnx/dataflow.hpp"

namespace esesim::importer {

/// Calls `use` with each row of a matrix, with its columns in `order` and times its share of
/// `scale`; either may be empty. Refuses weights that are not finite.
void each_weight_row(const Weights& weights, const std::vector<std::uint32_t>& order,
                     const Reals& scale, const std::function<void(std::span<const float>)>& use);

}  // namespace esesim::importer
