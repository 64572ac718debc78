#pragma once

#include <map>

#include "workload/cells.hpp"
#include "workload/cnn.hpp"
#include "workload/onnx/value.hpp"

/// What is left of a graph once constants are folded and plumbing is resolved: operations on the
/// vectors of one stream, each of which happens once or at every step.
namespace esesim::importer {

/// A matrix, wherever its elements lie in a constant.
struct Weights {
  std::shared_ptr<const Reals> values = nullptr;
  std::size_t rows = 0;
  std::size_t columns = 0;
  std::size_t first_row = 0;
  bool transposed = false;
  std::string initializer = {};

  [[nodiscard]] float at(std::size_t row, std::size_t column) const {
    return (*values)[transposed ? column * rows + row : (first_row + row) * columns + column];
  }
};

/// x scale + shift. Each number of a list covers an equal share of the vector's elements, and an
/// empty list does nothing.
struct Affine {
  Reals scale = {};
  Reals shift = {};

  /// This and then `next`.
  [[nodiscard]] Affine then(const Affine& next) const;
  /// With `parts` numbers in each list, if no part needs more than one.
  [[nodiscard]] std::optional<Affine> in_parts(std::size_t parts) const;
};

/// Such a list with `size` numbers, which is a multiple of its own size.
Reals stretched(const Reals& values, std::size_t size);

/// A convolution or a pooling. The layer's name, maps and weights are not set.
struct Window {
  CnnLayer layer;
  MapShape input;
  MapShape output;
};

struct Operation {
  enum class Kind : std::uint8_t {
    input,     ///< from the host
    state,     ///< its input as it was in the call before; zero at first
    constant,  ///< `affine.shift`
    product,   ///< `weights` with its columns in `order`, then `affine`
    window,    ///< then `affine`
    affine,
    sum,  ///< with one input, a copy
    maximum,
    multiply,
    activate,
    cell,    ///< of x, and of copies that become its h and c; those are empty if they start as zero
    memory,  ///< the c of the cell that is its input
    step,    ///< its input at one step, counted from the end if `backward`
    reverse,  ///< its input with the steps in the opposite order
  };

  Kind kind = Kind::sum;
  std::size_t size = 0;
  std::vector<Runs> inputs = {};
  bool timed = false;  ///< it has a value at every step
  bool backward = false;
  std::size_t step = 0;
  unsigned negated = 0;
  Function function = {};
  Affine affine = {};
  std::vector<Weights> weights = {};  ///< a cell has two for each gate
  std::vector<std::uint32_t> order = {};
  std::shared_ptr<const Cell> cell = nullptr;  ///< without its matrices
  std::shared_ptr<const Window> window = nullptr;
  std::optional<std::size_t> layer = std::nullopt;
  std::string name = {};  ///< of the graph's node
  std::string node = {};  ///< and its label
};

/// What the host makes of a graph's input for an `input` operation.
struct Feed {
  std::size_t operation = 0;
  std::size_t input = 0;
  /// For an embedding: rows of `table`, chosen by these elements of the input.
  std::optional<Value> table = std::nullopt;
  Runs tokens = {};
  std::string node = {};
};

struct GraphInput {
  std::string name;
  Layout layout;
};

struct GraphOutput {
  std::string name;
  Value value;
};

struct Dataflow {
  Counts counts;
  std::size_t least_steps = 1;
  bool has_time_axis = false;
  bool streaming = false;  ///< each step of a run is one call of the graph
  std::vector<GraphInput> inputs;
  std::vector<Feed> feeds;
  std::vector<Operation> operations;  ///< each after its inputs, but for state
  std::vector<Layer> layers;
  std::vector<GraphOutput> outputs;

  /// The operation whose whole vector `runs` is, in order.
  [[nodiscard]] std::optional<std::size_t> whole(const Runs& runs) const;
  /// For each operation, how often the outputs need its vector, directly or not.
  [[nodiscard]] std::vector<std::size_t> uses() const;
  [[nodiscard]] std::vector<std::string> host_notes() const;
};

/// Folds scales and shifts into the weights before them, and lets cells keep their own state.
void simplify(Dataflow& flow);

/// Refuses a NaN or an infinity.
void require_finite_numbers(std::span<const float> values);

}  // namespace esesim::importer
