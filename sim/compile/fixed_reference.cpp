#include "compile/fixed_reference.hpp"

#include "compile/interpreter.hpp"
#include "compile/reference_kernels.hpp"

namespace esesim {

FixedRun run_fixed(const Network& network, const Quantised& quantised,
                   const SequenceValues<Value>& inputs, std::size_t streams, std::size_t steps,
                   NodeObserver* observer) {
  const std::size_t rows_at_once = ceil_div(2048, streams);
  AlignedVector<std::int64_t> sums(rows_at_once * streams);
  std::vector<Value> counted;
  FixedRun run;
  Interpreter<Value> interpreter(network, quantised.constants, streams, steps);
  run.outputs =
      interpreter.run(inputs, [&](std::size_t loop, std::size_t index, const auto& operands) {
        const Node& node = network.loops[loop].nodes[index];
        if (node.kind == Node::Kind::load) {
          return;
        }
        const Formula& formula = quantised.formulas[loop][index];
        const ElementKernel kernel = element_kernel(formula);
        counted.resize(std::max(counted.size(), operands.count), 1);
        Elements elements{operands.terms, sums.data(),     quantised.tables.data(),
                          counted.data(), operands.result, operands.count};
        if (observer != nullptr) {
          observer->before(node, operands.terms);
        }
        if (node.kind != Node::Kind::product) {
          run.saturations += kernel(formula, elements);
        } else {
          for (std::size_t row = 0; row < node.result.size; row += rows_at_once) {
            const std::size_t rows = std::min(rows_at_once, node.result.size - row);
            fixed_product(*network.matrices[node.matrix].weights,
                          quantised.matrices[node.matrix].values.data(), row, rows,
                          operands.terms[0], streams, sums.data());
            elements.result = operands.result + row * streams;
            elements.count = rows * streams;
            run.saturations += kernel(formula, elements);
          }
        }
        if (observer != nullptr) {
          observer->after(node, {operands.result, operands.count});
        }
      });
  return run;
}

}  // namespace esesim
