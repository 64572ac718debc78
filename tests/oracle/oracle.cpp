#include "oracle/oracle.hpp"

#include <algorithm>
#include <cstddef>

namespace esesim::test {
namespace {

/// Runs a graph's loops for one stream.
class StreamWalk {
 public:
  /// `sequences` are those of all streams, as [element][stream].
  StreamWalk(const CompiledValues& compiled, SequenceValues<double>& sequences, std::size_t stream,
             RuleCounts& counts)
      : compiled_(compiled), sequences_(sequences), stream_(stream), counts_(counts) {
    for (const Tensor& tensor : graph_.tensors) {
      Numbers& numbers = tensors_.emplace_back(tensor.size(), 0.0);
      std::ranges::copy(compiled.quantised.constants.at(tensors_.size() - 1), numbers.begin());
    }
  }

  void run() {
    for (const Loop& loop : graph_.loops) {
      const std::size_t steps = loop.steps.value_or(compiled_.steps);
      for (std::size_t step = 0; step < steps; ++step) {
        for (std::size_t index = loop.first; index < loop.end; ++index) {
          const Node& node = graph_.nodes[index];
          if (node.transfers()) {
            transfer(node, node.access.element(step, steps));
          } else {
            compute(index);
          }
        }
      }
    }
  }

 private:
  double& element(const View& view, std::size_t index) {
    return tensors_.at(view.tensor).at(view.offset + index);
  }

  void transfer(const Node& node, std::size_t first) {
    const bool loads = node.op == Op::load;
    const View& view = loads ? node.result : node.input(0);
    for (std::size_t i = 0; i < view.size; ++i) {
      double& in_memory =
          sequences_.at(node.access.sequence).at((first + i) * compiled_.streams + stream_);
      if (loads) {
        element(view, i) = in_memory;
      } else {
        in_memory = element(view, i);
      }
    }
  }

  void compute(std::size_t index) {
    const Node& node = graph_.nodes[index];
    const Quantised& quantised = compiled_.quantised;
    OracleNode at{graph_, quantised, node, quantised.nodes[index], {}, counts_};
    for (std::size_t input = 0; input < node.inputs.size(); ++input) {
      const double* first = &element(node.input(input), 0);
      at.inputs.emplace_back(first, first + node.input(input).size);
    }
    const Numbers result = quantised.precision.rounds_once ? whole_layer(at) : vector_operation(at);
    for (std::size_t i = 0; i < node.result.size; ++i) {
      element(node.result, i) = result.at(i);
    }
  }

  const CompiledValues& compiled_;
  const Graph& graph_ = compiled_.network;
  SequenceValues<double>& sequences_;
  std::size_t stream_;
  RuleCounts& counts_;
  std::vector<Numbers> tensors_;
};

template <class Number>
Numbers as_numbers(const std::vector<Number>& values) {
  return {values.begin(), values.end()};
}

}  // namespace

SequenceValues<double> run_oracle(const CompiledValues& compiled,
                                  const SequenceValues<float>& float_inputs, RuleCounts& counts) {
  const std::vector<Sequence>& sequences = compiled.network.sequences;
  SequenceValues<double> values(sequences.size());
  for (std::size_t index = 0; index < sequences.size(); ++index) {
    const Sequence& sequence = sequences[index];
    if (sequence.role != Sequence::Role::input) {
      values[index].resize(sequence.elements(compiled.steps) * compiled.streams);
      continue;
    }
    values[index] = compiled.quantised.precision.floating
                        ? as_numbers(float_inputs.at(index))
                        : as_numbers(compiled.inputs.values.at(index));
    if (sequence.layout) {
      values[index] = sequence.layout->from_map(values[index], compiled.streams);
    }
  }
  for (std::size_t stream = 0; stream < compiled.streams; ++stream) {
    StreamWalk(compiled, values, stream, counts).run();
  }
  for (std::size_t index = 0; index < sequences.size(); ++index) {
    if (sequences[index].role != Sequence::Role::output) {
      values[index].clear();
    }
  }
  return values;
}

}  // namespace esesim::test
