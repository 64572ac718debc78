#include "compile/float_reference.hpp"

#include <cmath>

#include "compile/interpreter.hpp"
#include "compile/reference_kernels.hpp"
#include "support/error.hpp"

namespace esesim {

FloatRun run_float(const Network& network, const Stimulus& stimulus) {
  std::vector<std::vector<float>> constants;
  constants.reserve(network.constants.size());
  for (const Constant& constant : network.constants) {
    constants.push_back(constant.values);
  }
  FloatRun run{{}, Ranges(network.tensors.size())};
  Interpreter<float> interpreter(network, constants, stimulus.streams, stimulus.steps);
  run.outputs = interpreter.run(
      stimulus.inputs, [&](std::size_t loop, std::size_t index, const auto& operands) {
        const Node& node = network.loops[loop].nodes[index];
        if (node.kind == Node::Kind::product) {
          float_product(*network.matrices[node.matrix].weights, operands.terms[0], stimulus.streams,
                        operands.result);
        } else if (node.kind != Node::Kind::load) {
          float_elementwise(node, operands.terms, operands.count, operands.result);
        }
        const float largest = largest_magnitude({operands.result, operands.count});
        if (!std::isfinite(largest)) {
          refuse("{} overflows float32 with this input", network.tensors[node.result.id].name);
        }
        run.ranges[node.result.id] = std::max(run.ranges[node.result.id], largest);
      });
  return run;
}

}  // namespace esesim
