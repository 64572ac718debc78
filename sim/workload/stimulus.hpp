#pragma once

#include <functional>
#include <map>
#include <memory>

#include "graph/chunks.hpp"
#include "support/array.hpp"

namespace esesim {

/// A table from which the host takes a row for each token of an input.
struct Embedding {
  std::string name;
  std::shared_ptr<const std::vector<float>> table;
  std::size_t rows = 0;
  std::string tokens;            ///< the name from which synthetic tokens are drawn
  bool counts_from_end = false;  ///< a negative token is allowed, as in ONNX

  /// Replaces each token by its row: [token][stream] becomes [token][column][stream].
  [[nodiscard]] std::vector<float> look_up(const std::vector<float>& given,
                                           std::size_t streams) const;
  [[nodiscard]] std::size_t width() const { return table->size() / rows; }
};

/// How a synthetic input is drawn.
struct InputRecipe {
  struct Source {
    std::string name;  ///< the name of its generators
    std::size_t features = 0;
    std::optional<Embedding> embedding = std::nullopt;  ///< if it is the rows of random tokens
    bool all_ones = false;
  };

  std::map<std::size_t, Source> sources;  ///< by sequence
  unsigned seed = 0;
  double density = 1;  ///< the share of the values that is not zero
  /// Each stream has its own generator, and so has each image where images are steps.
  bool images_are_steps = false;
};

/// What a run feeds its graph.
struct Stimulus {
  std::size_t streams = 1;
  std::size_t steps = 1;
  SequenceValues<float> inputs = {};  ///< empty if they come from `recipe` or `source`

  std::vector<std::size_t> lengths = {};  ///< the steps of each stream, if the model is told them

  // Outputs mirror the shape of the user's input, which these record.
  bool has_stream_axis = true;
  /// The axes that stand in place of an array's first: any that count images, or none at all for a
  /// lone vector.
  std::optional<Shape> leading_axes = std::nullopt;

  /// If this is set, the values are not held but drawn whenever an `InputReader` is asked for them.
  std::shared_ptr<const InputRecipe> recipe = nullptr;
  /// If this is set, it gives any chunk of an input that is kept elsewhere, to any thread.
  std::function<std::vector<float>(std::size_t sequence, const Chunk&)> source = nullptr;
};

/// Gives chunks of the inputs that `stimulus` has for `graph`. They may be asked for in any order,
/// but a synthetic one is quickest just after the chunk that it follows.
class InputReader {
 public:
  InputReader(const Graph& graph, const Stimulus& stimulus);
  InputReader(const InputReader&) = delete;
  ~InputReader();

  std::vector<float> read(std::size_t sequence, const Chunk& chunk);
  /// All input sequences, with the others left empty.
  SequenceValues<float> read(const Chunk& chunk);

 private:
  class Drawer;

  const Graph& graph_;
  const Stimulus& stimulus_;
  std::vector<Drawer> drawers_;  ///< by sequence
};

/// All of a run's inputs at once. Refuses more than a run may hold.
SequenceValues<float> whole_inputs(const Graph& graph, const Stimulus& stimulus);

/// A run's chunks, as wide as suits the references, and the same on every design.
Chunks chunks_of(const Graph& graph, const Stimulus& stimulus);

/// Gives `visit` each of those chunks, with its inputs. If they are `out_of_order`, it gives each
/// group twice, as `Chunk::Carries` says.
void each_chunk(const Graph& graph, const Stimulus& stimulus,
                const std::function<void(const Chunk&, const SequenceValues<float>&)>& visit);

}  // namespace esesim
