#pragma once

#include <algorithm>

#include "graph/graph.hpp"
#include "support/array.hpp"

/// A run's values are made, computed and checked a chunk at a time, so that the memory which they
/// take does not grow with the run.
namespace esesim {

/// A chunk's inputs and outputs have about this many values, which a cache can hold.
inline constexpr std::size_t chunk_values = std::size_t{1} << 18U;

/// Copies `streams` values for each of `elements` elements. The arrays lie as [element][stream],
/// with `from_width` and `to_width` streams.
template <class T>
void copy_streams(const T* from, std::size_t from_width, T* to, std::size_t to_width,
                  std::size_t elements, std::size_t streams) {
  if (from_width == streams && to_width == streams) {
    std::copy_n(from, elements * streams, to);
    return;
  }
  for (std::size_t element = 0; element < elements; ++element) {
    if (streams == 1) {  // A call to copy one value would take longer.
      to[element * to_width] = from[element * from_width];
    } else {
      std::copy_n(from + element * from_width, streams, to + element * to_width);
    }
  }
}

/// Some steps of some of a run's streams. `Chunk{streams, steps}` is a whole run.
///
/// It holds those steps of each sequence, as [step][feature][stream]. A sequence with a fixed
/// number of steps is never cut: an input comes whole with every chunk, and an output with the
/// last.
struct Chunk {
  /// A graph that `needs_all_steps` can give no output before it has all its inputs. If those take
  /// several chunks, the same chunks then come again for the outputs.
  enum class Carries : std::uint8_t { both, inputs, outputs };

  std::size_t run_streams = 1;
  std::size_t run_steps = 1;
  std::size_t first_stream = 0;
  std::size_t streams = run_streams;
  std::size_t first_step = 0;
  std::size_t steps = run_steps;
  Carries carries = Carries::both;

  /// Whether its streams start in it, and whether they end in it.
  [[nodiscard]] bool starts() const { return first_step == 0; }
  [[nodiscard]] bool ends() const { return first_step + steps == run_steps; }

  /// The same streams in other steps.
  [[nodiscard]] Chunk with_steps(std::size_t first, std::size_t count) const {
    return {run_streams, run_steps, first_stream, streams, first, count};
  }
  /// The same streams, with the steps that it holds of a sequence.
  [[nodiscard]] Chunk of(const Sequence& sequence) const {
    return sequence.steps ? Chunk{run_streams, *sequence.steps, first_stream, streams} : *this;
  }

  /// Where the chunk starts in a whole sequence. `elements` is its share of that, for one stream.
  [[nodiscard]] std::size_t first_element(const Sequence& sequence, std::size_t elements) const {
    return sequence.steps ? 0 : elements / steps * first_step;
  }

  /// Its part of a whole sequence.
  template <class T>
  [[nodiscard]] std::vector<T> cut(const Sequence& sequence, const std::vector<T>& whole) const {
    const std::size_t all = whole.size() / run_streams;
    const std::size_t elements = sequence.steps ? all : all / run_steps * steps;
    std::vector<T> part(elements * streams);
    copy_streams(whole.data() + first_element(sequence, elements) * run_streams + first_stream,
                 run_streams, part.data(), streams, elements, streams);
    return part;
  }

  /// The reverse of `cut`. `whole` gets its size with the first part.
  template <class T>
  void paste(const Sequence& sequence, const std::vector<T>& part, std::vector<T>& whole) const {
    if (const std::size_t elements = part.size() / streams; elements > 0) {
      whole.resize(
          element_count({sequence.steps ? elements : elements / steps * run_steps, run_streams}));
      copy_streams(part.data(), streams,
                   whole.data() + first_element(sequence, elements) * run_streams + first_stream,
                   run_streams, elements, streams);
    }
  }
};

/// False if one loop takes all of a run's steps in order. A layer that runs backward, for one,
/// starts with the last.
bool needs_all_steps(const Graph& graph);

/// The chunks of a run, in order. Streams are taken in groups, and each group goes through all its
/// steps before the next starts.
class Chunks {
 public:
  Chunks(const Graph& graph, std::size_t streams, std::size_t steps, std::size_t group_streams);

  [[nodiscard]] std::size_t groups() const;
  [[nodiscard]] std::size_t per_group() const;
  [[nodiscard]] std::size_t size() const { return groups() * per_group(); }
  Chunk operator[](std::size_t index) const;
  /// Whether a group has several chunks, which the graph does not take in their order.
  [[nodiscard]] bool out_of_order() const { return out_of_order_; }

 private:
  Chunk first_;
  bool out_of_order_ = false;
};

/// So many values may be held at once, where that is quicker than to take them in chunks.
inline constexpr std::size_t few_values = std::size_t{1} << 20U;

/// The references are quickest on this many streams at once, which fill a CPU's vector registers.
inline constexpr std::size_t vector_streams = 32;

/// Whether no step of a loop reads what an earlier step left, so that steps can run side by side.
bool has_independent_steps(const Graph& graph, const Loop& loop);

/// The first and the last of a graph's loops that load or store a sequence.
struct LoopSpan {
  std::size_t first = SIZE_MAX;
  std::size_t last = 0;
};
std::vector<LoopSpan> loops_of_sequences(const Graph& graph);

/// The most values that one stream needs at once, if a chunk has so many steps.
std::size_t values_of_a_stream(const Graph& graph, std::size_t steps);

}  // namespace esesim
