#pragma once

#include "workload/onnx/loop_plan.hpp"

namespace esesim::importer {

/// The program for the sparse engine. Its sequences are the plan's.
Network to_network(const Dataflow& flow, const LoopPlan& plan);

}  // namespace esesim::importer
