#pragma once

#include <functional>
#include <set>
#include <utility>

#include "common/arrays.hpp"
#include "compile/sequence_store.hpp"
#include "graph/chunks.hpp"
#include "graph/operators.hpp"
#include "support/array.hpp"

namespace esesim {

/// What a reference did at one node in one step, as real numbers in [element][stream].
struct NodeStep {
  std::size_t node = 0;
  std::array<std::vector<float>, max_terms> inputs = {};
  /// In a product of a delta network, the vector as it was last sent.
  std::vector<float> sent = {};
  /// The result before the node's function and its rounding, if the node has such a stage.
  std::vector<float> exact = {};
  std::vector<float> result = {};
};
using NodeObserver = std::function<void(const NodeStep&)>;

/// What the two references share. It walks a graph's loops for all of a chunk's streams at once,
/// and does the loads and stores. The caller does the arithmetic, on numbers of type `T`.
template <class T>
class Interpreter {
 public:
  /// Gives the values of a tensor that is a constant.
  using Constants = std::function<std::span<const T>(std::size_t tensor)>;

  /// With `side_by_side`, independent steps of a few streams are computed as if they were more
  /// streams. The arithmetic must then keep nothing from one step to the next.
  Interpreter(const Graph& graph, Constants constants, bool side_by_side)
      : graph_(graph),
        side_by_side_(side_by_side),
        independent_(graph.loops.size()),
        constants_(std::move(constants)),
        last_reader_(graph.tensors.size()),
        sequences_(graph) {
    for (std::size_t index = 0; index < graph.nodes.size(); ++index) {
      const Node& node = graph.nodes[index];
      for (std::size_t input = 0; input < node.inputs.size(); ++input) {
        last_reader_[node.input(input).tensor] = index;
      }
    }
  }

  /// Runs the next of a run's chunks, and returns its part of the output sequences. It calls
  /// `compute(node index, values)` for each node but the stores. For a load, the call comes after
  /// the values are in place.
  template <class Compute>
  SequenceValues<T> run(const Chunk& chunk, const SequenceValues<T>& inputs,
                        const Compute& compute) {
    if (chunk.carries == Chunk::Carries::outputs) {
      return sequences_.take_outputs(chunk);
    }
    if (chunk.starts()) {
      restart(chunk);
    }
    if (chunk.carries == Chunk::Carries::both) {
      run_loops(chunk, inputs, compute);
      return sequences_.take_outputs(chunk);
    }
    sequences_.add_inputs(chunk, inputs);
    if (chunk.ends()) {
      run_loops(chunk.with_steps(0, chunk.run_steps), inputs, compute);
    }
    return SequenceValues<T>(graph_.sequences.size());
  }

 private:
  void restart(const Chunk& chunk) {
    streams_ = chunk.streams;
    sequences_.restart(chunk);
    tensors_.resize(graph_.tensors.size());
    for (std::size_t tensor = 0; tensor < tensors_.size(); ++tensor) {
      tensors_[tensor].clear();
      for (const T value : constants_(tensor)) {
        tensors_[tensor].insert(tensors_[tensor].end(), streams_, value);
      }
    }
  }

  /// Loops before the one over the steps belong to the first chunk, and those after it to the last.
  template <class Compute>
  void run_loops(const Chunk& chunk, const SequenceValues<T>& inputs, const Compute& compute) {
    bool runs = chunk.starts();
    for (std::size_t index = 0; index < graph_.loops.size(); ++index) {
      const Loop& loop = graph_.loops[index];
      if (runs || !loop.steps) {
        sequences_.open(loop, chunk.steps, inputs);
        run_loop(index, loop.steps.value_or(chunk.steps), inputs, compute);
      }
      runs = loop.steps ? runs : chunk.ends();
      if (chunk.ends()) {
        sequences_.close(index);
      }
    }
  }

  template <class Compute>
  void run_loop(std::size_t number, std::size_t steps, const SequenceValues<T>& inputs,
                const Compute& compute) {
    const Loop& loop = graph_.loops[number];
    const std::size_t most = steps > 1 ? steps_at_once(number) : 1;
    for (std::size_t step = 0; step < steps; step += abreast_) {
      set_abreast(loop, std::min(most, steps - step));
      for (std::size_t index = loop.first; index < loop.end; ++index) {
        const Node& node = graph_.nodes[index];
        const NodeValues<T> values = values_of(node);
        for (std::size_t lane = 0; node.transfers() && lane < abreast_; ++lane) {
          transfer(node, node.access.element(step + lane, steps), lane, inputs, values);
        }
        if (node.op != Op::store) {
          compute(index, values);
        }
        release_maps(index);
      }
    }
    set_abreast(loop, 1);
  }

  std::size_t steps_at_once(std::size_t number) {
    constexpr std::size_t max_tensor = std::size_t{1} << 18U;
    if (!side_by_side_ || 2 * streams_ > vector_streams) {
      return 1;
    }
    if (!independent_[number]) {
      const auto is_small_vector = [&](const Node& node) {
        const MapShape& shape = graph_.tensor_of(node.result).shape;
        return shape.pixels() == 1 && shape.channels <= max_tensor && !node.has_window();
      };
      const Loop& loop = graph_.loops[number];
      independent_[number] = std::ranges::all_of(graph_.nodes_of(loop), is_small_vector) &&
                             has_independent_steps(graph_, loop);
    }
    return independent_[number] == true ? vector_streams / streams_ : 1;
  }

  /// Lays out a loop's tensors as [element][step][stream] for so many steps. Each starts with the
  /// values of the latest step so far.
  void set_abreast(const Loop& loop, std::size_t steps) {
    if (steps == abreast_) {
      return;
    }
    std::set<std::size_t> used;
    for (const Node& node : graph_.nodes_of(loop)) {
      used.insert(node.transfers() ? node.transferred().tensor : node.result.tensor);
      for (std::size_t input = 0; input < node.inputs.size(); ++input) {
        used.insert(node.input(input).tensor);
      }
    }
    for (const std::size_t tensor : used) {
      const AlignedVector<T> before = std::move(tensors_[tensor]);
      const std::size_t elements = before.size() / width();
      tensors_[tensor] = AlignedVector<T>(elements * steps * streams_);
      for (std::size_t lane = 0; lane < steps && elements > 0; ++lane) {
        copy_streams(&before[width() - streams_], width(), &tensors_[tensor][lane * streams_],
                     steps * streams_, elements, streams_);
      }
    }
    abreast_ = steps;
  }

  /// The values that each element of a tensor has.
  [[nodiscard]] std::size_t width() const { return abreast_ * streams_; }

  /// A deep CNN's maps are large, so each is held only until its last reader.
  void release_maps(std::size_t index) {
    const Node& node = graph_.nodes[index];
    for (std::size_t input = 0; input < node.inputs.size(); ++input) {
      const std::size_t tensor = node.input(input).tensor;
      if (last_reader_[tensor] == index && graph_.tensors[tensor].shape.pixels() > 1) {
        tensors_[tensor] = AlignedVector<T>();
      }
    }
  }

  /// Loads or stores, from `element` of its sequence on, for one of the steps that run abreast.
  void transfer(const Node& node, std::size_t element, std::size_t lane,
                const SequenceValues<T>& inputs, const NodeValues<T>& values) {
    const std::size_t sequence = node.access.sequence;
    const std::size_t count = node.transferred().size;
    if (node.op == Op::store) {
      sequences_.store(sequence, element, count, values.inputs[0] + lane * streams_, width());
    } else {
      sequences_.load(sequence, element, count, inputs, values.result + lane * streams_, width());
    }
  }

  T* at(const View& view) {
    AlignedVector<T>& values = tensors_[view.tensor];
    if (values.empty()) {
      values.resize(graph_.tensor_of(view).size() * width());
    }
    return values.data() + view.offset * width();
  }

  NodeValues<T> values_of(const Node& node) {
    NodeValues<T> values{.streams = width(), .count = node.result.size * width()};
    values.result = node.op == Op::store ? nullptr : at(node.result);
    for (std::size_t input = 0; input < node.inputs.size(); ++input) {
      values.inputs[input] = at(node.input(input));
    }
    return values;
  }

  const Graph& graph_;
  bool side_by_side_;
  std::vector<std::optional<bool>> independent_;  ///< by loop, once that has been found out
  Constants constants_;
  std::vector<std::size_t> last_reader_;  ///< the last node that reads each tensor
  std::size_t streams_ = 0;               ///< of the chunk that is running
  std::size_t abreast_ = 1;               ///< the steps that are being computed side by side
  std::vector<AlignedVector<T>> tensors_;
  SequenceStore<T> sequences_;
};

}  // namespace esesim
