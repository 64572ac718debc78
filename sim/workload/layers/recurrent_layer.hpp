#pragma once

#include "workload/cells.hpp"
#include "workload/layers/flow.hpp"

namespace esesim {

/// Adds an `lstm`, `gru` or `rnn` entry of a layer list: every layer of its stack, in one or both
/// directions.
void add_recurrent_layers(Flow& flow, const Yaml& entry, const LayerWeights& weights,
                          Cell::Type type);

}  // namespace esesim
