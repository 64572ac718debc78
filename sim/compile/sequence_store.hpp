#pragma once

#include <memory>
#include <utility>

#include "graph/chunks.hpp"
#include "support/paged_array.hpp"

namespace esesim {

/// The memory that a reference loads from and stores to: the sequences of one group of streams, as
/// [step][feature][stream].
///
/// Usually it holds only the steps of one chunk. If inputs and outputs come in chunks of their own,
/// it has all the steps, and pages the sequences that are as long as the run.
template <class T>
class SequenceStore {
 public:
  explicit SequenceStore(const Graph& graph)
      : graph_(graph), loops_of_(loops_of_sequences(graph)) {}

  /// Forgets the last group of streams. `chunk` is the first of the next.
  void restart(const Chunk& chunk) {
    streams_ = chunk.streams;
    paging_ = chunk.carries != Chunk::Carries::both;
    held_.assign(graph_.sequences.size(), {});
    paged_.clear();
    paged_.resize(graph_.sequences.size());
  }

  /// Keeps a chunk that carries only inputs.
  void add_inputs(const Chunk& chunk, const SequenceValues<T>& inputs) {
    for (std::size_t index = 0; index < graph_.sequences.size(); ++index) {
      const Sequence& sequence = graph_.sequences[index];
      if (sequence.role == Sequence::Role::input && !sequence.steps) {
        open_paged(index, chunk.run_steps);
        paged_[index]->write(
            sequence.elements(chunk.first_step) * streams_,
            sequence.layout ? sequence.layout->from_map(inputs[index], streams_) : inputs[index]);
      }
    }
  }

  // A deep CNN's maps are large, so a sequence is kept only from its first loop to its last.
  void open(const Loop& loop, std::size_t steps, const SequenceValues<T>& inputs) {
    for (const Node& node : graph_.nodes_of(loop)) {
      const std::size_t index = node.access.sequence;
      if (!node.transfers() || !held_[index].empty()) {
        continue;
      }
      const Sequence& sequence = graph_.sequences[index];
      if (paging_ && !sequence.steps) {
        open_paged(index, steps);
      } else if (sequence.role != Sequence::Role::input) {
        held_[index].resize(element_count({sequence.elements(steps), streams_}));
      } else if (sequence.layout) {
        held_[index] = sequence.layout->from_map(inputs[index], streams_);
      }
    }
  }
  void close(std::size_t loop) {
    for (const Node& node : graph_.nodes_of(graph_.loops[loop])) {
      const std::size_t index = node.access.sequence;
      if (node.transfers() && loops_of_[index].last == loop &&
          graph_.sequences[index].role != Sequence::Role::output) {
        held_[index] = std::vector<T>();
        paged_[index] = nullptr;
      }
    }
  }

  // These move `count` elements of a sequence, from element `first` on. The tensor at their other
  // end has `width` values for each element.
  void load(std::size_t index, std::size_t first, std::size_t count,
            const SequenceValues<T>& inputs, T* to, std::size_t width) {
    if (paged_[index]) {
      buffer_.resize(count * streams_);
      paged_[index]->read(first * streams_, buffer_);
      copy_streams(buffer_.data(), streams_, to, width, count, streams_);
    } else {
      const std::vector<T>& from = held_[index].empty() ? inputs[index] : held_[index];
      copy_streams(&from[first * streams_], streams_, to, width, count, streams_);
    }
  }
  void store(std::size_t index, std::size_t first, std::size_t count, const T* from,
             std::size_t width) {
    if (paged_[index]) {
      buffer_.resize(count * streams_);
      copy_streams(from, width, buffer_.data(), streams_, count, streams_);
      paged_[index]->write(first * streams_, buffer_);
    } else {
      copy_streams(from, width, &held_[index][first * streams_], streams_, count, streams_);
    }
  }

  /// Gives up a chunk's part of the outputs, and forgets whatever else had only that chunk's steps.
  SequenceValues<T> take_outputs(const Chunk& chunk) {
    SequenceValues<T> outputs(held_.size());
    for (std::size_t index = 0; index < outputs.size(); ++index) {
      const Sequence& sequence = graph_.sequences[index];
      if (sequence.steps && !chunk.ends()) {
        continue;
      }
      std::vector<T> values = std::exchange(held_[index], {});
      if (sequence.role == Sequence::Role::output) {
        outputs[index] = paged_[index]
                             ? paged_[index]->read(sequence.elements(chunk.first_step) * streams_,
                                                   sequence.elements(chunk.steps) * streams_)
                             : std::move(values);
      }
    }
    return outputs;
  }

 private:
  void open_paged(std::size_t index, std::size_t steps) {
    if (!paged_[index]) {
      paged_[index] =
          std::make_unique<PagedArray<T>>(steps, graph_.sequences[index].features * streams_);
    }
  }

  const Graph& graph_;
  std::vector<LoopSpan> loops_of_;  ///< by sequence
  std::size_t streams_ = 0;
  bool paging_ = false;
  SequenceValues<T> held_;
  std::vector<std::unique_ptr<PagedArray<T>>> paged_;
  std::vector<T> buffer_;
};

}  // namespace esesim
