#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "workload/function.hpp"
#include "workload/sparse_matrix.hpp"

/// A network as the sparse engine sees it: loops of vector operations, in float, for one stream.
///
/// Tensors are variables. They start at zero, keep their values from step to step and from loop to
/// loop, and may be written more than once; recurrent state is a tensor read before it is written.
/// Sequences are arrays in memory, reached by loads and stores.
namespace esesim {

struct Tensor {
  std::string name;
  std::size_t size = 0;
};

struct Constant {
  std::string name;
  std::vector<float> values;
};

struct Matrix {
  std::string name;
  std::size_t rows = 0;
  std::size_t columns = 0;
  std::shared_ptr<const SparseMatrix> weights = nullptr;  ///< null: synthetic, made when compiling
  std::optional<double> density = std::nullopt;           ///< to which it is pruned, or made
  double unevenness = 0;  ///< of synthetic rows: densities are spread by plus or minus this share

  /// Where the weights came from, for masks: a tensor in the user's file, and the first row there.
  std::string tensor = {};
  std::size_t first_row = 0;

  /// A grouped convolution has weights in only one place of so many; `density` is a share of those.
  std::size_t blocks = 1;
  bool seeded = false;  ///< `weights` are given, but their values are synthetic

  [[nodiscard]] bool synthetic() const { return !weights || seeded; }
};

/// Part of a tensor or of a constant.
struct View {
  bool constant = false;
  std::size_t id = 0;
  std::size_t offset = 0;
  std::size_t size = 0;

  [[nodiscard]] View slice(std::size_t first, std::size_t count) const {
    return {constant, id, offset + first, count};
  }
  [[nodiscard]] bool overlaps(const View& other) const {
    return !constant && !other.constant && id == other.id && offset < other.offset + other.size &&
           other.offset < offset + size;
  }
  bool operator==(const View&) const = default;
};

struct Sequence {
  enum class Role : std::uint8_t { input, output, internal };  ///< outputs are never loaded
  std::string name;
  Role role = Role::internal;
  std::size_t features = 0;
  std::optional<std::size_t> steps = std::nullopt;  ///< the run's, unless fixed

  [[nodiscard]] std::size_t elements(std::size_t run_steps) const {
    return features * steps.value_or(run_steps);
  }
};

/// Where in a sequence each step of a loop loads or stores. Only later loops may load what a loop
/// stores; what was never stored is zero.
struct Access {
  std::size_t sequence = 0;
  std::size_t offset = 0;
  std::size_t stride = 0;
  bool reverse = false;  ///< the loop's first step takes the last place
  std::size_t inner_steps =
      0;  ///< if not 0 (and not reversed), `outer_stride` is taken after so many
  std::size_t outer_stride = 0;

  [[nodiscard]] std::size_t element(std::size_t step, std::size_t steps) const {
    if (inner_steps > 0) {
      return offset + step / inner_steps * outer_stride + step % inner_steps * stride;
    }
    return offset + (reverse ? steps - 1 - step : step) * stride;
  }
};

struct Node {
  enum class Kind : std::uint8_t {
    load,
    store,
    product,   ///< matrix x input
    sum,       ///< of one to four inputs
    maximum,   ///< of one to four inputs
    multiply,  ///< the first two inputs, plus the third if there is one
    activate,
  };
  Kind kind = Kind::sum;
  std::vector<View> inputs = {};
  View result = {};      ///< empty for a store
  unsigned negated = 0;  ///< a bit for each input of a sum that is subtracted
  std::size_t matrix = 0;
  Function function = {};
  Access access = {};
  std::size_t layer = 0;
  std::string state = {};  ///< of the scheduler's flow
};

struct NodeLoop {
  std::optional<std::size_t> steps;  ///< the run's, unless fixed
  std::vector<Node> nodes;
};

struct Layer {
  std::string name;
  std::string type;
  bool recurrent = false;
};

struct Network {
  std::vector<Tensor> tensors;
  std::vector<Constant> constants;
  std::vector<Matrix> matrices;
  std::vector<Sequence> sequences;
  std::vector<NodeLoop> loops;
  std::vector<Layer> layers;
};

}  // namespace esesim
