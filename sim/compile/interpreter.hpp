#pragma once

#include <algorithm>
#include <array>
#include <span>

#include "common/aligned.hpp"
#include "common/vector_math.hpp"
#include "workload/interface.hpp"

namespace esesim {

/// What the two references share: it walks a network's loops on all streams at once, which lie
/// innermost, and does the loads and stores. The caller does the arithmetic.
template <class T>
class Interpreter {
 public:
  struct Operands {
    std::array<const T*, most_terms> terms = {};
    T* result = nullptr;
    std::size_t count = 0;  ///< elements x streams
  };

  Interpreter(const Network& network, const std::vector<std::vector<T>>& constants,
              std::size_t streams, std::size_t steps)
      : network_(network), streams_(streams), steps_(steps) {
    for (const Tensor& tensor : network.tensors) {
      tensors_.emplace_back(tensor.size * streams);
    }
    for (const std::vector<T>& constant : constants) {
      AlignedVector<T>& spread = constants_.emplace_back();
      for (const T value : constant) {
        spread.insert(spread.end(), streams, value);
      }
    }
  }

  /// Calls `compute(loop, node, operands)` for each node but the stores; after a load it has
  /// nothing left to do. Returns the output sequences.
  template <class Compute>
  SequenceValues<T> run(const SequenceValues<T>& inputs, const Compute& compute) {
    SequenceValues<T> stored(network_.sequences.size());
    const std::vector<std::size_t> last_loops = last_loops_of_sequences();
    for (std::size_t loop = 0; loop < network_.loops.size(); ++loop) {
      const std::vector<Node>& nodes = network_.loops[loop].nodes;
      const std::size_t steps = network_.loops[loop].steps.value_or(steps_);
      for (const Node& node : nodes) {
        if (transfers(node)) {
          allocate(stored, node.access.sequence);
        }
      }
      for (std::size_t step = 0; step < steps; ++step) {
        for (std::size_t index = 0; index < nodes.size(); ++index) {
          const Node& node = nodes[index];
          const std::size_t sequence = node.access.sequence;
          const std::size_t place = node.access.element(step, steps) * streams_;
          if (node.kind == Node::Kind::store) {
            std::copy_n(at(node.inputs[0]), node.inputs[0].size * streams_,
                        &stored[sequence][place]);
            continue;
          }
          const Operands operands = operands_of(node);
          if (node.kind == Node::Kind::load) {
            const auto& from = stored[sequence].empty() ? inputs[sequence] : stored[sequence];
            std::copy_n(&from[place], operands.count, operands.result);
          }
          compute(loop, index, operands);
        }
      }
      for (const Node& node : nodes) {
        const std::size_t sequence = node.access.sequence;
        if (transfers(node) && last_loops[sequence] == loop &&
            network_.sequences[sequence].role == Sequence::Role::internal) {
          stored[sequence] = std::vector<T>();
        }
      }
    }
    for (std::size_t sequence = 0; sequence < stored.size(); ++sequence) {
      if (network_.sequences[sequence].role == Sequence::Role::output) {
        allocate(stored, sequence);
      }
    }
    return stored;
  }

 private:
  static bool transfers(const Node& node) {
    return node.kind == Node::Kind::load || node.kind == Node::Kind::store;
  }

  /// A sequence is held only from its first loop to its last, as a deep CNN's maps are large.
  [[nodiscard]] std::vector<std::size_t> last_loops_of_sequences() const {
    std::vector<std::size_t> last_loops(network_.sequences.size());
    for (std::size_t loop = 0; loop < network_.loops.size(); ++loop) {
      for (const Node& node : network_.loops[loop].nodes) {
        if (transfers(node)) {
          last_loops[node.access.sequence] = loop;
        }
      }
    }
    return last_loops;
  }

  void allocate(SequenceValues<T>& stored, std::size_t index) const {
    if (const Sequence& sequence = network_.sequences[index];
        sequence.role != Sequence::Role::input) {
      stored[index].resize(sequence.elements(steps_) * streams_);
    }
  }

  T* at(const View& view) {
    return (view.constant ? constants_ : tensors_)[view.id].data() + view.offset * streams_;
  }

  Operands operands_of(const Node& node) {
    Operands operands{.result = at(node.result), .count = node.result.size * streams_};
    for (std::size_t term = 0; term < node.inputs.size(); ++term) {
      operands.terms[term] = at(node.inputs[term]);
    }
    if (node.kind == Node::Kind::product && node.inputs[0].overlaps(node.result)) {
      saved_.assign(operands.terms[0], operands.terms[0] + node.inputs[0].size * streams_);
      operands.terms[0] = saved_.data();
    }
    return operands;
  }

  const Network& network_;
  std::size_t streams_;
  std::size_t steps_;
  std::vector<AlignedVector<T>> tensors_;
  std::vector<AlignedVector<T>> constants_;
  AlignedVector<T> saved_;
};

}  // namespace esesim
