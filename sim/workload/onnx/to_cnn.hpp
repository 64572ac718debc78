#pragma once

#include "workload/onnx/dataflow.hpp"

namespace esesim::importer {

/// The dataflow as layers on whole maps. Refuses, by name, any node that is no such layer.
Cnn to_cnn(const Dataflow& flow);

}  // namespace esesim::importer
